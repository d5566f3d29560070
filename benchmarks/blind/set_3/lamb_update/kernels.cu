#include <cuda_runtime.h>

__device__ __forceinline__ float2 pair_sum(float2 v) {
  for (int d = warpSize / 2; d > 0; d /= 2) {
    v.x += __shfl_down_sync(0xffffffff, v.x, d);
    v.y += __shfl_down_sync(0xffffffff, v.y, d);
  }
  return v;
}

__global__ void squared_norms(const float* weight, const float* step, int n, float2* partial) {
  const int tid = blockIdx.x * blockDim.x + threadIdx.x;
  float2 acc = make_float2(0.f, 0.f);
  for (int i = tid; i < n; i += gridDim.x * blockDim.x) {
    acc.x += weight[i] * weight[i];
    acc.y += step[i] * step[i];
  }
  acc = pair_sum(acc);
  if (tid % warpSize == 0) partial[tid / warpSize] = acc;
}

__global__ void apply(float* weight, const float* step, int n, const float2* partial, int partials, float rate) {
  __shared__ float trust;
  if (threadIdx.x == 0) {
    float w = 0.f, s = 0.f;
    for (int p = 0; p < partials; p++) w += partial[p].x, s += partial[p].y;
    trust = w > 0.f && s > 0.f ? sqrtf(w / s) : 1.f;
  }
  __syncthreads();
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) weight[i] -= rate * trust * step[i];
}

void lamb_update(float* weight, const float* step, int n, float rate) {
  const int threads = 128, blocks = min((n + threads - 1) / threads, 8);
  const int partials = blocks * threads / 32;
  float2* partial;
  cudaMalloc(&partial, partials * sizeof(float2));
  squared_norms<<<blocks, threads>>>(weight, step, n, partial);
  apply<<<(n + threads - 1) / threads, threads>>>(weight, step, n, partial, partials, rate);
  cudaFree(partial);
}
