#include <cuda_runtime.h>

#define FINAL_MASK 0xffffffff

template <typename T> __inline__ __device__ T warpReduceSum(T val) {
#pragma unroll
  for (int mask = 16; mask > 0; mask >>= 1) val += __shfl_xor_sync(FINAL_MASK, val, mask, 32);
  return val;
}

template <typename T> __inline__ __device__ T blockReduceSum(T val) {
  static __shared__ T shared[32];
  int lane = threadIdx.x & 0x1f;
  int wid = threadIdx.x >> 5;
  val = warpReduceSum(val);
  if (lane == 0) shared[wid] = val;
  __syncthreads();
  val = threadIdx.x < (blockDim.x >> 5) ? shared[lane] : T(0);
  return warpReduceSum(val);
}

__global__ void rmsNormKernel(float* out, const float* in, const float* weight, float eps, int hidden) {
  __shared__ float scale;
  const float* row = in + (size_t)blockIdx.x * hidden;
  float variance = 0.f;
  for (int i = threadIdx.x; i < hidden; i += blockDim.x) variance += row[i] * row[i];
  variance = blockReduceSum(variance);
  if (threadIdx.x == 0) scale = rsqrtf(variance / hidden + eps);
  __syncthreads();
  for (int i = threadIdx.x; i < hidden; i += blockDim.x) out[(size_t)blockIdx.x * hidden + i] = row[i] * scale * weight[i];
}

void invokeRmsNorm(float* out, const float* in, const float* weight, int tokens, int hidden) {
  int threads = min((hidden + 31) / 32 * 32, 512);
  rmsNormKernel<<<tokens, threads>>>(out, in, weight, 1e-6f, hidden);
}
