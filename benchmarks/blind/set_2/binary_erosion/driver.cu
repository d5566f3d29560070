#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {20, 64, 140}) {
    uint8_t* out = blank<uint8_t>(5 * n);
    erode3x3(below<uint8_t>(5 * n, 12), n, 5, out, 0);
    print(out, 5 * n);
  }
}
