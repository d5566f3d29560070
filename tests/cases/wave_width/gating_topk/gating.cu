#include "platform.h"

constexpr int kRowsPerBlock = 4;

__global__ void best_expert_score(const float* logits, float* best, int experts) {
  const int token = blockIdx.x * kRowsPerBlock + threadIdx.y;
  float top = -1e30f;
  for (int e = threadIdx.x; e < experts; e += WAVE_LANES) top = fmaxf(top, logits[token * experts + e]);
  for (int m = WAVE_LANES / 2; m > 0; m /= 2) top = fmaxf(top, XOR_LANES(top, m));
  if (threadIdx.x == 0) best[token] = top;
}

void launch_gating(const float* logits, float* best, int tokens, int experts, cudaStream_t stream) {
  best_expert_score<<<tokens / kRowsPerBlock, dim3(WAVE_LANES, kRowsPerBlock), 0, stream>>>(logits, best, experts); // expect: warp/host-device-width
}
