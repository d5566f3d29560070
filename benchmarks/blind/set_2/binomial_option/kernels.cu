#include <cuda_runtime.h>

struct Market {
  float up, probability, discount;
};

constexpr int kSteps = 31;

__device__ float exercise(float spot, float strike, const Market& m, int step, int node) {
  return fmaxf(strike - spot * powf(m.up, 2.f * node - step), 0.f);
}

// The tree's nodes stay in registers, one to a lane.
__global__ void american_put(const float* spot, const float* strike, int n, Market m, float* price) {
  const int option = (blockIdx.x * blockDim.x + threadIdx.x) / (kSteps + 1);
  const int node = threadIdx.x % (kSteps + 1);
  if (option >= n) return;
  const float s = spot[option], k = strike[option];
  float value = exercise(s, k, m, kSteps, node);
  for (int step = kSteps - 1; step >= 0; step--) {
    const float higher = __shfl_down_sync(0xffffffff, value, 1);
    const float held = m.discount * (m.probability * higher + (1.f - m.probability) * value);
    value = fmaxf(held, exercise(s, k, m, step, node));
  }
  if (node == 0) price[option] = value;
}

void price_american_puts(const float* spot, const float* strike, int n, Market m, float* price) {
  american_put<<<(n + 3) / 4, 128>>>(spot, strike, n, m, price);
}
