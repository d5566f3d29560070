#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {2, 5, 9}) {
    float* costs = blank<float>(12 * n);
    viterbi_costs({eighths(144), eighths(48), 12, 4}, below(8 * n, 4), n, 8, costs);
    print(costs, 12 * n);
  }
}
