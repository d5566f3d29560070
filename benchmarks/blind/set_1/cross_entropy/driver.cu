#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {20, 90, 300}) {
    float* losses = zeros<float>(5);
    loss::cross_entropy(reals(5 * n), ints(5, n), losses, 5, n);
    show(losses, 5);
  }
}
