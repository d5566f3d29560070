// Nothing defines this macro, on NVIDIA either, so the first branch is never compiled.
#include <cuda_runtime.h>

__global__ void pair_sums(float* x) {
  __shared__ float staged[256];
  float v = x[threadIdx.x];
#if (__CUDART_VERSION >= 9000)
  v += __shfl_xor_sync(0xffffffff, v, 1, 32);
#else
  staged[threadIdx.x] = v;
  __syncthreads();
  v += staged[threadIdx.x ^ 1];
#endif
  x[threadIdx.x] = v;
}
