#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {1, 5, 18}) {
    unsigned* packed = zeros<unsigned>(2 * n);
    float2* params = zeros<float2>(n);
    pack_int4(reals(16 * n), packed, params, n);
    show(packed, 2 * n);
    show((float*)params, 2 * n);
  }
}
