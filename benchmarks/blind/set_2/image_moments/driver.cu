#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {10, 33, 50}) {
    Moments* out = blank<Moments>(1);
    raw_moments(below<uint8_t>(n * n, 256), n, n, out);
    print((int*)out, 3);
  }
}
