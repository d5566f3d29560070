#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {30, 100, 260}) {
    int* out = blank(2 * n) + n / 2;
    int low = partition_keys(below(n, 1000), n, 400, out, blank<Cursors>(1));
    print(&low, 1);
    print_sorted(out, n);
  }
}
