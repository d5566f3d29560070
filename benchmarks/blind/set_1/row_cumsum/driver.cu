#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {17, 64, 130}) {
    int* out = zeros<int>(6 * n);
    cumsum_rows(ints(6 * n, 20), out, 6, n, n % 2);
    show(out, 6 * n);
  }
}
