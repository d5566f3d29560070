#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {5, 33, 70}) {
    float* p = zeros<float>(n * n);
    causal_softmax(reals(n * n), p, n);
    show(p, n * n);
  }
}
