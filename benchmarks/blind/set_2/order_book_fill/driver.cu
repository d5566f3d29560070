#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {3, 10, 27}) {
    int* cost = blank(2 * n);
    fill_market_orders((Book*)below(32 * n, 50), below(n, 400), n, cost);
    print(cost, 2 * n);
  }
}
