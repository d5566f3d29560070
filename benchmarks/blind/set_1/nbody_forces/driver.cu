#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {20, 64, 100}) {
    float3* acc = zeros<float3>(n);
    compute_accelerations((Body*)reals(4 * n), acc, n, 0.1f);
    show((float*)acc, 3 * n);
  }
}
