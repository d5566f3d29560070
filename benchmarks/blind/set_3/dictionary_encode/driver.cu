#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {20, 150}) {
    int* c = blank(n);
    encode_column({table<uint32_t>(50, [](int i) { return i * 7 % 53; }), 50}, below<uint32_t>(n, 60), n, c);
    print(c, n);
  }
}
