#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {17, 64, 150}) {
    float* y = blank<float>(3 * n);
    depthwise_conv_silu(eighths(3 * n), eighths(12), 3, n, y);
    print(y, 3 * n);
  }
}
