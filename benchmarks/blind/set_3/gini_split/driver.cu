#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {20, 64, 90, 200}) {
    float* c = blank<float>(3 * n);
    score_splits(below(3 * n, 2), 3, n, c);
    print(c, 3 * n);
  }
}
