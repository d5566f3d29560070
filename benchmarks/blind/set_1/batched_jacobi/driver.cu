#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {1, 4, 7}) {
    float *a = reals(n * 100), *x = zeros<float>(n * 10);
    for (int r = 0; r < n * 10; r++) a[r * 10 + r % 10] = r / 10 % 2 ? 90.f : 19.f;
    int* sweeps = zeros<int>(n);
    solve_batched(a, reals(n * 10), x, sweeps, 10, n);
    show(x, n * 10);
    show(sweeps, n);
  }
}
