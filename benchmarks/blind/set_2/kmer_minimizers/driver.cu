#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {40, 130, 300}) {
    uint32_t* out = blank<uint32_t>(n);
    print(out, window_minimizers(below<uint8_t>(n, 4), n, 11, out));
  }
}
