#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {8, 40, 100}) {
    float* out = blank<float>(13 * n);
    neighbour_mean(starts(13, 40), below(13 * 40, 13), eighths(13 * n), 13, n, out);
    print(out, 13 * n);
  }
}
