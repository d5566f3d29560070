#include <cuda_runtime.h>
#include <cstdint>

constexpr int kThreads = 256;
constexpr int kWarps = kThreads / 32;

__device__ float warp_total(float v) {
  for (int m = warpSize / 2; m > 0; m >>= 1) v += __shfl_xor_sync(0xffffffff, v, m);
  return v;
}

__global__ void insert(const uint32_t* items, int n, int registers, int* sketch) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  uint32_t h = items[i] * 0x9e3779b1u;
  h = (h ^ h >> 15) * 0x85ebca6bu;
  atomicMax(sketch + (h >> 7) % registers, __clz(h) + 1);
}

__global__ void estimate(const int* sketch, int registers, float* cardinality) {
  __shared__ float parts[kWarps];
  float sum = 0.f;
  for (int r = threadIdx.x; r < registers; r += kThreads) sum += exp2f(-(float)sketch[r]);
  sum = warp_total(sum);
  if ((threadIdx.x & 31) == 0) parts[threadIdx.x >> 5] = sum;
  __syncthreads();
  if (threadIdx.x != 0) return;
  for (int w = 1; w < kWarps; w++) sum += parts[w];
  *cardinality = 0.7213f / (1.f + 1.079f / registers) * registers * registers / sum;
}

void approx_distinct(const uint32_t* items, int n, int registers, int* sketch, float* cardinality) {
  insert<<<(n + kThreads - 1) / kThreads, kThreads>>>(items, n, registers, sketch);
  estimate<<<1, kThreads>>>(sketch, registers, cardinality);
}
