#include <cstdint>
#include "wave.cuh"

__device__ float across_lanes(float v) {
  for (int m = LANES / 2; m; m >>= 1) v += SHUFFLE_XOR(v, m);
  return v;
}

__global__ void second_moment(const float* x, float* out) {
  __shared__ float by_warp[32];
  const float v = x[blockIdx.x * blockDim.x + threadIdx.x];
  const float s = across_lanes(v * v);
  if (threadIdx.x % LANES == 0) by_warp[threadIdx.x / LANES] = s;
  __syncthreads();
  if (threadIdx.x >= LANES) return;
  const float total = across_lanes(threadIdx.x < blockDim.x / LANES ? by_warp[threadIdx.x] : 0.f);
  if (threadIdx.x == 0) out[blockIdx.x] = total;
}

void moments(const float* x, float* out, int n) {
  const int threads = 4 * host_lanes();
  second_moment<<<n / threads, threads>>>(x, out);
}
