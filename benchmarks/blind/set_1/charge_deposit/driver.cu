#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {30, 128, 350}) {
    float* density = zeros<float>(12);
    deposit_charge(reals(n), reals(n), n, {0.f, 6.f, 12}, density);
    show(density, 12);
  }
}
