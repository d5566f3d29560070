#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int k : {3, 12, 30}) {
    float* o = blank<float>(21 * k);
    expectation_step({eighths(k), eighths(k), eighths(k), k}, eighths(21), 21, o);
    print(o, 21 * k);
  }
}
