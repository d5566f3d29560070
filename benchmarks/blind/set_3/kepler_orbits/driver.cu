#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {10, 90, 400}) {
    float* r = blank<float>(n);
    orbital_radii(table<Orbit>(n, [](int) { return Orbit{pick(300) / 100.f, pick(85) / 100.f}; }), n, 1e-2f, r);
    print(r, n);
  }
}
