#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {30, 500, 1500}) {
    float* energy = zeros<float>(1);
    kinetic_energy((float4*)reals(4 * n), n, energy);
    show(energy, 1);
  }
}
