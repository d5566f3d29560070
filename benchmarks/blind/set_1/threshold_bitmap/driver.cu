#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {20, 64, 100}) {
    int words = (n + 31) / 32 * 11;
    unsigned* bits = zeros<unsigned>(words);
    threshold_to_bitmap(ints<unsigned char>(n * 11, 256), bits, n, 11, 60, 190);
    show(bits, words);
  }
}
