#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int c : {7, 27}) {
    float* o = blank<float>(19);
    stack_exposures(eighths(c * 19), c, 19, 2, o);
    print(o, 19);
  }
}
