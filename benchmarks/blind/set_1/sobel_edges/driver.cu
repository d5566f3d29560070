#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {20, 64, 90}) {
    unsigned char* dst = zeros<unsigned char>(n * 7);
    sobel(ints<unsigned char>(n * 7, 256), dst, n, 7, 0);
    show(dst, n * 7);
  }
}
