#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {1, 2, 3}) {
    float* price = blank<float>(1);
    price_asian_call({100, 98, 0.02f, 12}, n, blank<float>(4 * n), price);
    print(price, 1);
  }
}
