#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {10, 60, 120}) {
    float* value = blank<float>(7);
    value_bonds(eighths(7 * n), 7, n, 0.01f, value);
    print(value, 7);
  }
}
