#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {10, 45, 80}) {
    uint8_t* out = blank<uint8_t>(2 * n);
    block_matching(below<uint8_t>(2 * n, 256), below<uint8_t>(2 * n, 256), n, 2, out);
    print(out, 2 * n);
  }
}
