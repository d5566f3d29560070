#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {10, 32, 75}) {
    float* db = zeros<float>(n);
    bias_gradient(reals(21 * n), db, 21, n, 0);
    show(db, n);
  }
}
