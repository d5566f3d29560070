#include <cuda_runtime.h>
#include <cfloat>

namespace moe {

constexpr int MAX_EXPERTS = 32;

__device__ __forceinline__ float max_of_experts(float v) {
#pragma unroll
  for (int m = MAX_EXPERTS / 2; m > 0; m >>= 1) v = fmaxf(v, __shfl_xor_sync(0xffffffff, v, m, MAX_EXPERTS));
  return v;
}

template <int TOP_K> __global__ void route(const float* logits, int* chosen, float* gates, int tokens, int experts) {
  const int token = blockIdx.x * blockDim.y + threadIdx.y;
  const int expert = threadIdx.x;
  if (token >= tokens) return;
  float logit = expert < experts ? logits[token * experts + expert] : -FLT_MAX;
  for (int k = 0; k < TOP_K; ++k) {
    const float best = max_of_experts(logit);
    const unsigned long long holders = __ballot_sync(0xffffffff, logit == best);
    if (expert == __ffsll(holders) - 1) {
      chosen[token * TOP_K + k] = expert;
      gates[token * TOP_K + k] = 1.f / (1.f + __expf(-best));
      logit = -FLT_MAX;
    }
  }
}

void route_top2(const float* logits, int* chosen, float* gates, int tokens, int experts) {
  route<2><<<(tokens + 3) / 4, dim3(MAX_EXPERTS, 4)>>>(logits, chosen, gates, tokens, experts);
}

}  // namespace moe
