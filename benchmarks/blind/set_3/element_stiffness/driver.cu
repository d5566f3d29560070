#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {3, 29}) {
    float* f = blank<float>(40);
    internal_forces({below(8 * n, 40), eighths(n), n}, eighths(64), eighths(40), 40, f);
    print(f, 40);
  }
}
