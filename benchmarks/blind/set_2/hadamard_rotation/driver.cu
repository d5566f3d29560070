#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {32, 64, 128}) {
    float* rows = eighths(2 * n);
    hadamard_rotate(rows, 2, n);
    print(rows, 2 * n);
  }
}
