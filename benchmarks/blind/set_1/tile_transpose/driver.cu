#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {10, 40, 70}) {
    float* out = zeros<float>(n * 25);
    transpose<float>(reals(n * 25), out, 25, n);
    show(out, n * 25);
  }
}
