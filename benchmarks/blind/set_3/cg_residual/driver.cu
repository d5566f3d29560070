#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {100, 1500}) {
    double* rho = blank<double>(1);
    cg_advance(blank<double>(n), below<double>(n, 9), below<double>(n, 9), below<double>(n, 9), .25, n, rho);
    print(rho, 1);
  }
}
