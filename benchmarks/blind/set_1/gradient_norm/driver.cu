#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {30, 500, 3000}) {
    float* result = zeros<float>(1);
    gradient_norm(reals(n), n, reals(gradient_norm_workspace() / sizeof(float)), result);
    show(result, 1);
  }
}
