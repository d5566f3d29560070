#include <cuda_runtime.h>

struct ScalerState {
  float scale;
  int overflowed;
  int good_steps;
};

__global__ void unscale(float* grads, int n, ScalerState* state) {
  const float inverse = 1.f / state->scale;
  bool bad = false;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    bad |= !(fabsf(grads[i]) <= 65504.f);
    grads[i] *= inverse;
  }
  if (__any_sync(0xffffffff, bad) && (threadIdx.x & 31) == 0) atomicOr(&state->overflowed, 1);
}

__global__ void update_scale(ScalerState* state, int interval) {
  if (state->overflowed) {
    state->scale *= 0.5f;
    state->good_steps = 0;
  } else if (++state->good_steps == interval) {
    state->scale *= 2.f;
    state->good_steps = 0;
  }
  state->overflowed = 0;
}

void unscale_and_update(float* grads, int n, ScalerState* state, int interval) {
  unscale<<<2, 128>>>(grads, n, state);
  update_scale<<<1, 1>>>(state, interval);
}
