#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {10, 49, 150}) {
    float* x = reals(6 * n);
    group_norm(x, 6, n, 2);
    show(x, 6 * n);
  }
}
