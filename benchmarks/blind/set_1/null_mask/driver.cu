#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {20, 128, 333}) {
    unsigned* mask = zeros<unsigned>((n + 31) / 32);
    int* valid = zeros<int>(1);
    build_null_mask(ints<float>(n, 3), n, 0.f, mask, valid);
    show(mask, (n + 31) / 32);
    show(valid, 1);
  }
}
