#include <algorithm>

#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {30, 128, 400}) {
    int* rows = ints(n, 9);
    std::sort(rows, rows + n);
    float* y = zeros<float>(9);
    coo_spmv(rows, ints(n, 20), reals(n), reals(20), y, 9, n);
    show(y, 9);
  }
}
