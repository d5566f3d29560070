#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {10, 64, 128}) {
    float* returns = blank<float>(2 * n);
    discounted_returns(eighths(2 * n), 2, n, 0.9f, returns);
    print(returns, 2 * n);
  }
}
