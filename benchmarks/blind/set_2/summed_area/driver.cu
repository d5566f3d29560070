#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {20, 50, 100}) {
    int* sums = blank(6 * n);
    integral_image(below<uint8_t>(6 * n, 256), n, 6, sums);
    print(sums, 6 * n);
  }
}
