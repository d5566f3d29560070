#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {7, 32, 75}) {
    float* out = zeros<float>(5 * 32);
    decode_attention(reals(5 * 32), reals(5 * n * 32), reals(5 * n * 32), out, 5, n);
    show(out, 5 * 32);
  }
}
