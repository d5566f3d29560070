#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {16, 70, 200}) {
    Triangle* mesh = table<Triangle>(5, [](int i) { float s = 1.f + i / 2.f; return Triangle{{0, 0}, {s, 0}, {0, s}, 1}; });
    int* hit = blank(5);
    count_hits((Ray*)eighths(2 * n), n, mesh, 5, blank(1), hit);
    print(hit, 5);
  }
}
