#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {20, 90, 200}) {
    float* out = blank<float>(n);
    pq_distances(eighths(4 * 32), below<uint8_t>(4 * n, 32), n, 4, out);
    print(out, n);
  }
}
