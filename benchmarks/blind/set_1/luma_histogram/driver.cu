#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {10, 33, 60}) {
    unsigned* hist = zeros<unsigned>(64);
    lumaHistogram(ints<unsigned char>(3 * n * 20, 256), n, 20, zeros<unsigned>(3 * 64), 3, hist);
    show(hist, 64);
  }
}
