#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {6, 30, 75}) {
    float* rho = blank<float>(n);
    sph_density(eighths(n), starts(n, n), below(n * n, n), n, n, 1.f, rho);
    print(rho, n);
  }
}
