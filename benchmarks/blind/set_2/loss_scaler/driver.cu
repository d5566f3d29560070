#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {30, 170, 700}) {
    ScalerState* state = blank<ScalerState>(1);
    state->scale = 8;
    float* grads = eighths(n);
    if (n > 100) grads[n - 5] = 1e6f;
    unscale_and_update(grads, n, state, 1);
    print(&state->scale, 1);
    print(grads, n);
  }
}
