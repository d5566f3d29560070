#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int c : {16, 70}) {
    uint8_t* o = blank<uint8_t>(200);
    map_to_palette(below<uint32_t>(200, 1 << 24), 200, below<uint32_t>(c, 1 << 24), c, o);
    print(o, 200);
  }
}
