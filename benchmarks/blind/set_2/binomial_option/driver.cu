#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {2, 7, 12}) {
    float* price = blank<float>(n);
    price_american_puts(eighths(n), eighths(n), n, {1.05f, 0.5f, 0.999f}, price);
    print(price, n);
  }
}
