#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int g : {5, 110}) {
    float* k = blank<float>(2 * g);
    uint8_t* p = blank<uint8_t>(g);
    prune(eighths(4 * g), g, k, p);
    print(k, 2 * g), print(p, g);
  }
}
