#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {3, 9, 14}) {
    int trees = 11 * n;
    Forest f{table<int>(15 * trees, [](int i) { return i % 15 >= 7 ? -1 : pick(7) - 1; }), eighths(15 * trees), trees, 15};
    float* margin = blank<float>(n);
    forest_predict(f, eighths(6 * n), n, 6, margin);
    print(margin, n);
  }
}
