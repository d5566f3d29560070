#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {12, 40, 70}) {
    float* other = eighths(10 * n);
    wave_step({n, 10, 0.25f}, eighths(10 * n), other);
    print(other, 10 * n);
  }
}
