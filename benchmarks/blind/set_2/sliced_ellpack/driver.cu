#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {32, 96, 160}) {
    float* y = blank<float>(n);
    convert_and_multiply({n, 3, blank(6 * n), blank<float>(6 * n)}, below(3 * n, n), eighths(3 * n), eighths(n), y);
    print(y, n);
  }
}
