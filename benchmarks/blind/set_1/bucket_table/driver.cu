#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {4, 30, 75}) {
    int* keys = made<int>(5 * 32, [](int i) { return i % 32 < 28 ? i % 32 * 5 + i / 32 : -1; });
    int* results = zeros<int>(n);
    table_find({keys, ints(5 * 32, 1000), 5}, ints(n, 200), results, n);
    show(results, n);
  }
}
