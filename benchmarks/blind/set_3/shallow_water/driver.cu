#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {17, 260}) {
    float* o = blank<float>(2 * n);
    channel_step((State*)eighths(2 * n), (State*)o, n, 9.81f, .01f);
    print(o, 2 * n);
  }
}
