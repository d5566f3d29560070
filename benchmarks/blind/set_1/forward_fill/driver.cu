#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {25, 70, 160}) {
    float* samples = reals(3 * n);
    forward_fill({samples, ints<unsigned char>(3 * n, 2), 3, n}, -1.f, 0);
    show(samples, 3 * n);
  }
}
