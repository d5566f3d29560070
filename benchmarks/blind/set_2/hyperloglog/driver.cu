#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {64, 256, 512}) {
    float* cardinality = blank<float>(1);
    approx_distinct(below<uint32_t>(3 * n, 100000), 3 * n, n, blank(n), cardinality);
    print(cardinality, 1);
  }
}
