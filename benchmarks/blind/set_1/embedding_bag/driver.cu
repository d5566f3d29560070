#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {16, 50, 130}) {
    int* start = offsets(6, 45);
    float* out = zeros<float>(6 * n);
    embedding_bag_mean({reals(20 * n), ints(start[6], 20), start, out, 6, n});
    show(out, 6 * n);
  }
}
