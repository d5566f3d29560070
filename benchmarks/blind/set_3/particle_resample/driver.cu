#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {2, 7}) {
    int* a = blank(32 * n);
    systematic_resample(eighths(32 * n), table<float>(n, [](int) { return pick(8) / 8.f; }), n, a);
    print(a, 32 * n);
  }
}
