#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {1, 4, 9}) {
    for (int dim : {16, 32}) {
      float* x = reals(n * 3 * dim);
      apply_rope(x, ints(n, 50), n, 3, dim);
      show(x, n * 3 * dim);
    }
  }
}
