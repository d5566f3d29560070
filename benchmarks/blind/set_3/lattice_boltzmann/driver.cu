#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {3, 11}) {
    float* next = blank<float>(n * 45);
    lbm_step(eighths(n * 45), next, n, 5, .75f);
    print(next, n * 45);
  }
}
