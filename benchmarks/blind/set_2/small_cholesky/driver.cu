#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {1, 5, 19}) {
    float* m = table<float>(64 * n, [](int i) { return i % 8 == i / 8 % 8 ? 10 + pick(8) : 1; });
    cholesky_8x8(m, n);
    print(m, 64 * n);
  }
}
