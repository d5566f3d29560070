#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {21, 75, 200}) {
    uint16_t* out = blank<uint16_t>(3);
    row_medians(below<uint16_t>(3 * n, 60000), 3, n, out);
    print(out, 3);
  }
}
