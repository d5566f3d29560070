#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {15, 70, 252}) {
    float* worst = blank<float>(9);
    max_drawdown(table<float>(9 * n, [](int) { return 100 + pick(900); }), 9, n, worst);
    print(worst, 9);
  }
}
