#include <cuda_runtime.h>

__global__ void difference(const float* series, float* delta) {
  extern __shared__ float window[];
  const int team = threadIdx.x / warpSize, member = threadIdx.x % warpSize;
  float* mine = window + team * warpSize;
  mine[member] = series[blockIdx.x * blockDim.x + threadIdx.x]; // expect: warp/launch-mismatch
  __syncthreads();
  delta[blockIdx.x * blockDim.x + threadIdx.x] = member ? mine[member] - mine[member - 1] : 0.f;
}

void run(const float* series, float* delta, int samples, const cudaDeviceProp& gpu) {
  const int teams = 4;
  const int threads = teams * gpu.warpSize;
  const size_t bytes = teams * 32 * sizeof(float); // expect: warp/launch-mismatch
  difference<<<samples / threads, threads, bytes>>>(series, delta); // expect: warp/launch-mismatch
}
