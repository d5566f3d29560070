#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {8, 36, 70}) {
    Rgb* out = blank<Rgb>(3 * n);
    half_size_rgb(below<uint16_t>(12 * n, 1024), n, 12, {{2, 1, 1, 1.5f}}, out);
    print((float*)out, 9 * n);
  }
}
