#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {20, 64, 150}) {
    int groups = (n + 31) / 32, *used = blank(groups);
    uint8_t* slots = blank<uint8_t>(160 * groups);
    varint_encode(below<uint32_t>(n, 30000), n, slots, used);
    print(used, groups);
    print(slots, 160 * groups);
  }
}
