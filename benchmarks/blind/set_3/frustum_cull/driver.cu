#include "kernels.cu"
#include "../driver.h"

int main() {
  Frustum f{{{1, 0, 0, -1}, {-1, 0, 0, 6}, {0, 1, 0, -2}, {0, -1, 0, 7}, {0, 0, 1, 0}, {0, 0, -1, 5}}};
  for (int n : {25, 400}) {
    Sphere* s = table<Sphere>(n, [](int) { return Sphere{1.f * pick(9), 1.f * pick(9), 1.f * pick(9), .5f}; });
    int *draws = blank(n + 64), *count = blank(1);
    build_draw_list(f, s, n, draws, count);
    print(count, 1);
    print_sorted(draws, *count);
  }
}
