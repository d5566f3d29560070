#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {20, 128, 300}) {
    unsigned* keys = ints<unsigned>(n, 64);
    sort_tiles(keys, n, 6);
    show(keys, n);
  }
}
