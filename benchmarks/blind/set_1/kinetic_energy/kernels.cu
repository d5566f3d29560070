#include <cuda_runtime.h>

#define MAX_WARPS 32

template <typename Real> __device__ Real sum_over_warp(Real v) {
  for (int offset = warpSize / 2; offset > 0; offset /= 2) v += __shfl_down_sync(0xffffffff, v, offset);
  return v;
}

template <typename Real> __device__ Real sum_over_block(Real v) {
  __shared__ Real per_warp[MAX_WARPS];
  const int lane = threadIdx.x % warpSize, wid = threadIdx.x / warpSize;
  v = sum_over_warp(v);
  if (lane == 0) per_warp[wid] = v;
  __syncthreads();
  v = threadIdx.x < (blockDim.x + warpSize - 1) / warpSize ? per_warp[lane] : Real(0);
  if (wid == 0) v = sum_over_warp(v);
  return v;
}

__global__ void kinetic_kernel(const float4* vel_mass, int n, float* energy) {
  float e = 0.f;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) {
    const float4 p = vel_mass[i];
    e += 0.5f * p.w * (p.x * p.x + p.y * p.y + p.z * p.z);
  }
  e = sum_over_block(e);
  if (threadIdx.x == 0) atomicAdd(energy, e);
}

void kinetic_energy(const float4* vel_mass, int n, float* energy) {
  const int threads = n < 1024 ? 128 : 512;
  cudaMemset(energy, 0, sizeof(float));
  kinetic_kernel<<<min((n + threads - 1) / threads, 120), threads>>>(vel_mass, n, energy);
}
