#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {1, 6, 21}) {
    float* out = blank<float>(64 * n);
    forward_dct(below<uint8_t>(64 * n, 256), n, out);
    print(out, 64 * n);
  }
}
