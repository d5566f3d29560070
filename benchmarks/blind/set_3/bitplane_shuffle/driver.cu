#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {19, 333}) {
    uint32_t* o = blank<uint32_t>(12 * plane_words(n));
    bitshuffle(below<uint16_t>(n, 4096), n, 12, o);
    print(o, 12 * plane_words(n));
  }
}
