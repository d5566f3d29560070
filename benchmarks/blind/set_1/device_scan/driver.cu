#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {50, 256, 700}) {
    int* out = zeros<int>(n);
    inclusive_sum(ints(n, 50), out, zeros<int>(8), n);
    show(out, n);
  }
}
