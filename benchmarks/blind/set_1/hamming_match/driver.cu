#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {3, 20, 50}) {
    unsigned* query = made<unsigned>(8 * n, [](int i) { return i / 8 % 3 == 1 ? 0 : draw(1 << 24); });
    int* best = zeros<int>(n);
    match_descriptors(query, ints<unsigned>(8 * 12, 1 << 24), n, 12, best);
    show(best, n);
  }
}
