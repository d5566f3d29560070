#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {1, 8, 13}) {
    block_q8* y = zeros<block_q8>(n);
    quantize_row_q8(ints<float>(32 * n, 5000), y, 32 * n, 0);
    for (int b = 0; b < n; b++) show(&y[b].d, 1), show(y[b].qs, 32);
  }
}
