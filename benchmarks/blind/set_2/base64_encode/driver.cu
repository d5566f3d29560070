#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {10, 96, 250}) {
    char* out = blank<char>(2 * n);
    print(out, base64_encode(below<uint8_t>(n, 256), n, out));
  }
}
