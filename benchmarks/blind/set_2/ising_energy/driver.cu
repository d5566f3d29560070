#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {4, 9, 32}) {
    int* energy = blank(3);
    ising_energies(table<int8_t>(96 * n, [](int) { return 2 * pick(2) - 1; }), 3, n, energy);
    print(energy, 3);
  }
}
