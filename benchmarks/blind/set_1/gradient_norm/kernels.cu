#include <cuda_runtime.h>
#include <algorithm>

static constexpr int kThreads = 256;
static constexpr int kMaxBlocks = 4;

__device__ float warp_total(float v) {
  for (int s = warpSize / 2; s; s >>= 1) v += __shfl_down_sync(0xffffffff, v, s);
  return v;
}

__global__ void square_partials(const float* grad, int n, float* partials) {
  const int tid = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0.f;
  for (int i = tid; i < n; i += gridDim.x * blockDim.x) sum += grad[i] * grad[i];
  sum = warp_total(sum);
  if (tid % warpSize == 0) partials[tid / warpSize] = sum;
}

__global__ void finish_norm(const float* partials, int count, float* result) {
  float sum = 0.f;
  for (int i = 0; i < count; ++i) sum += partials[i];
  *result = sqrtf(sum);
}

size_t gradient_norm_workspace() { return kMaxBlocks * kThreads * sizeof(float); }

void gradient_norm(const float* grad, int n, void* workspace, float* result) {
  const int blocks = std::min(kMaxBlocks, (n + kThreads - 1) / kThreads);
  float* partials = static_cast<float*>(workspace);
  square_partials<<<blocks, kThreads>>>(grad, n, partials);
  finish_norm<<<1, 1>>>(partials, blocks * (kThreads >> 5), result);
}
