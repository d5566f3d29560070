#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {3, 20, 45}) {
    int* ptr = offsets(n, 90);
    float* y = reals(n);
    spmv({n, ptr, ints(ptr[n], 50), reals(ptr[n])}, reals(50), y, 2.f, 0.5f);
    show(y, n);
  }
}
