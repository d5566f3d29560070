#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {20, 64, 100}) {
    float* energy = blank<float>(n);
    atom_energies(table<float3>(n, [](int i) { return make_float3(i % 5 * 1.2f, i / 5 % 5 * 1.2f, i / 25 * 1.2f); }), n, energy);
    print(energy, n);
  }
}
