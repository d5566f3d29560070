#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {1, 6, 11}) {
    int *begin = offsets(n, 33), *keys = ints(begin[n], 1000);
    sort_short_segments(keys, begin, n);
    show(keys, begin[n]);
  }
}
