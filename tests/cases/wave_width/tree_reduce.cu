#include <cuda_runtime.h>

__device__ void finish(volatile float* s, int t) {
  for (int k = 32; k > 0; k >>= 1) { const float v = s[t] + s[t + k]; __syncwarp(); s[t] = v; __syncwarp(); } // expect: warp/mixed-width
}

__global__ void dot_product(const float* a, const float* b, float* result, int n) {
  __shared__ float s[512];
  const int t = threadIdx.x;
  float acc = 0.f;
  for (int i = blockIdx.x * blockDim.x + t; i < n; i += gridDim.x * blockDim.x) acc += a[i] * b[i];
  s[t] = acc;
  __syncthreads();
  for (int k = blockDim.x / 2; k > warpSize; k >>= 1) {
    if (t < k) s[t] += s[t + k];
    __syncthreads();
  }
  if (t < warpSize) finish(s, t); // expect: warp/mixed-width
  if (t == 0) atomicAdd(result, s[0]);
}

void dot(const float* a, const float* b, float* result, int n) {
  dot_product<<<128, 512>>>(a, b, result, n);
}
