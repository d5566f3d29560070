#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {20, 96, 201}) {
    float* y = zeros<float>(6 * n);
    norm_ops::layer_norm(reals(6 * n), reals(n), y, 6, n, 0);
    show(y, 6 * n);
  }
}
