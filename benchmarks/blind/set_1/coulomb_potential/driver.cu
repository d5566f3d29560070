#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {20, 64, 110}) {
    float* phi = zeros<float>(n);
    computePotential((Atom*)reals(4 * n), phi, n, 0.5f);
    show(phi, n);
  }
}
