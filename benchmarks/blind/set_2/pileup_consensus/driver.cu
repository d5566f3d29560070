#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {10, 45, 120}) {
    uint8_t* calls = blank<uint8_t>(14);
    consensus(below<uint8_t>(14 * n, 4), below<uint8_t>(14 * n, 40), 14, n, calls);
    print(calls, 14);
  }
}
