#include <cuda_runtime.h>

template <int ROWS, int COLS>
__global__ void blur(const float *in, float *out) {
  extern __shared__ float tile[];
  for (int i = threadIdx.x; i < ROWS * COLS; i += blockDim.x) tile[i] = in[blockIdx.x * ROWS * COLS + i];
  __syncthreads();
  out[blockIdx.x * blockDim.x + threadIdx.x] = tile[threadIdx.x] + tile[ROWS * COLS - 1 - threadIdx.x];
}

void small(const float *in, float *out, int tiles) {
  blur<64, 128><<<tiles, 256, 64 * 128 * sizeof(float)>>>(in, out);
}

void large(const float *in, float *out, int tiles) {
  const size_t bytes = 160 * 128 * sizeof(float);
  cudaFuncSetAttribute((const void *)blur<160, 128>, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes); // expect: arch/shared-memory-limit
  blur<160, 128><<<tiles, 256, bytes>>>(in, out); // expect: arch/shared-memory-limit
}
