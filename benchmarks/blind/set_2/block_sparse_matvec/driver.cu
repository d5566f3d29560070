#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {2, 4, 8}) {
    int* row_start = starts(11, 4);
    float* y = blank<float>(11 * n);
    bsr_matvec(row_start, below(44, 11), eighths(44 * n * n), eighths(11 * n), 11, n, y);
    print(y, 11 * n);
  }
}
