#include <algorithm>

#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {25, 200, 450}) {
    int *out = zeros<int>(n), *selected = zeros<int>(1);
    select_above(ints(n, 1000), n, 550, out, selected);
    cudaDeviceSynchronize();
    std::sort(out, out + *selected);
    show(out, *selected);
  }
}
