#include <cuda_runtime.h>

template <int Log> __device__ float butterflies(float x, int lane) {
  if constexpr (Log == 0) {
    return x;
  } else {
    constexpr int bit = 1 << (Log - 1);
    x = butterflies<Log - 1>(x, lane);
    const float partner = __shfl_xor_sync(0xffffffff, x, bit);
    return lane & bit ? partner - x : partner + x;
  }
}

__global__ void hadamard_kernel(float* rows, float scale) {
  extern __shared__ float exchange[];
  const int t = threadIdx.x;
  float* row = rows + blockIdx.x * blockDim.x;
  float x = butterflies<5>(row[t], t % 32);
  for (int bit = 32; bit < blockDim.x; bit <<= 1) {
    exchange[t] = x;
    __syncthreads();
    x = t & bit ? exchange[t ^ bit] - x : exchange[t ^ bit] + x;
    __syncthreads();
  }
  row[t] = x * scale;
}

// dim is a power of two from 32 to 1024.
void hadamard_rotate(float* rows, int count, int dim) {
  hadamard_kernel<<<count, dim, dim * sizeof(float)>>>(rows, 1.f / sqrtf((float)dim));
}
