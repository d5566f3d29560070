#include <ATen/cuda/DeviceUtils.cuh>
#include <c10/macros/Macros.h>

__global__ void count_nonzero_kernel(const float* self, int* count) {
  const bool nonzero = self[blockIdx.x * blockDim.x + threadIdx.x] != 0;
  unsigned int vote = WARP_BALLOT(nonzero); // expect: warp/ballot-truncated
  if (threadIdx.x % C10_WARP_SIZE == 0) {
    atomicAdd(count, __popc(vote)); // expect: warp/ballot-truncated
  }
}

__global__ void sum_kernel(const float* self, float* result) {
  float val = self[blockIdx.x * blockDim.x + threadIdx.x];
  for (int offset = (C10_WARP_SIZE >> 1); offset > 0; offset >>= 1) {
    val += WARP_SHFL_XOR(val, offset);
  }
  if (threadIdx.x % C10_WARP_SIZE == 0) {
    atomicAdd(result, val);
  }
}
