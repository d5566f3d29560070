#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {30, 100, 255}) {
    uint8_t* out = blank<uint8_t>(8);
    syndromes_of(below<uint8_t>(2 * n, 256), 2, n, 4, out);
    print(out, 8);
  }
}
