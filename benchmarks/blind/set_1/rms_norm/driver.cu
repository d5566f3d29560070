#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {40, 300, 700}) {
    float* y = zeros<float>(2 * n);
    invokeRmsNorm(y, reals(2 * n), reals(n), 2, n);
    show(y, 2 * n);
  }
}
