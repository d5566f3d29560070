#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {6, 24, 100}) {
    float* out = zeros<float>(37);
    sddmm(ints(37, 9), ints(37, 9), reals(9 * n), reals(9 * n), out, 37, n);
    show(out, 37);
  }
}
