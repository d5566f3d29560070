#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int bits : {256, 512}) {
    int n = 21 * bits / 32;
    auto any = [](int) { return pick(65536) * 65537u; };
    uint32_t* s = blank<uint32_t>(n);
    uint8_t* o = blank<uint8_t>(21);
    add_numbers(bits, table<uint32_t>(n, any), table<uint32_t>(n, any), 21, s, o);
    print(s, n), print(o, 21);
  }
}
