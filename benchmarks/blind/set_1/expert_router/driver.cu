#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {8, 20, 32}) {
    int* chosen = zeros<int>(18);
    float* gates = zeros<float>(18);
    moe::route_top2(reals(9 * n), chosen, gates, 9, n);
    show(chosen, 18);
    show(gates, 18);
  }
}
