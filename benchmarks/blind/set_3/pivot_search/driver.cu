#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {20, 150}) {
    int* p = blank(8);
    partial_pivots(below<float>(8 * n * n, 9000), 8, n, 2, p);
    print(p, 8);
  }
}
