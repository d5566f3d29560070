#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {5, 40, 77}) {
    float* h = blank<float>(n);
    lstm_pointwise(eighths(4 * n), eighths(4 * n), n, eighths(n), h);
    print(h, n);
  }
}
