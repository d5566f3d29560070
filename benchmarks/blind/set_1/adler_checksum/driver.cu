#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {20, 200, 700}) {
    unsigned* sums = zeros<unsigned>(3);
    adler32_records(ints<unsigned char>(3 * n, 256), 3, n, sums);
    show(sums, 3);
  }
}
