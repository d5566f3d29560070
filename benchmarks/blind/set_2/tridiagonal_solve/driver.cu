#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {1, 4, 7}) {
    Equation* systems = table<Equation>(32 * n, [](int) { return Equation{-1.f, 4.f + pick(3), -1.f, 1.f + pick(9)}; });
    float* x = blank<float>(32 * n);
    solve_tridiagonal(systems, n, x);
    print(x, 32 * n);
  }
}
