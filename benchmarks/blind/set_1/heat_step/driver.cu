#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {25, 128, 300}) {
    show(advance_heat(reals(n), zeros<float>(n), n, 0.25f, 3), n);
  }
}
