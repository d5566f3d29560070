#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {30, 100, 250}) {
    float* fraction = blank<float>(11);
    gc_content(table<char>(11 * n, [](int) { return "ACGT"[pick(4)]; }), 11, n, fraction);
    print(fraction, 11);
  }
}
