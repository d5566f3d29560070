#include <cuda_runtime.h>

namespace cfg {
constexpr unsigned kEveryone = ~0u; // expect: warp/narrow-mask
constexpr int kMaxSweeps = 32;
}

__global__ void newton_sqrt(const float* a, float* root, int* bad) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float x = a[i];
  for (int sweep = 0; sweep < cfg::kMaxSweeps; ++sweep) {
    const float next = 0.5f * (x + a[i] / x);
    const bool settled = fabsf(next - x) < 1e-6f;
    x = next;
    if (__all_sync(cfg::kEveryone, settled)) break; // expect: warp/narrow-mask
  }
  __syncwarp(cfg::kEveryone); // expect: warp/narrow-mask
  if (__any_sync(cfg::kEveryone, isnan(x))) *bad = 1; // expect: warp/narrow-mask
  root[i] = x;
}
