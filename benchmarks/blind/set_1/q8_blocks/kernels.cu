#include <cuda_runtime.h>
#include <cstdint>

#ifdef __HIP_PLATFORM_AMD__
#define WARP_SIZE 64
#else
#define WARP_SIZE 32
#endif
#define QK8 32

struct block_q8 {
  float d;
  int8_t qs[QK8];
};

template <int width = WARP_SIZE> static __device__ __forceinline__ float warp_reduce_max(float x) {
#pragma unroll
  for (int offset = width / 2; offset > 0; offset >>= 1) x = fmaxf(x, __shfl_xor_sync(0xffffffff, x, offset, width));
  return x;
}

static __global__ void quantize_q8(const float* __restrict__ x, block_q8* __restrict__ y, const int k) {
  const int i = blockDim.x * blockIdx.x + threadIdx.x;
  const float xi = i < k ? x[i] : 0.0f;
  const float amax = warp_reduce_max(fabsf(xi));
  if (i >= k) return;
  const float d = amax / 127;
  y[i / QK8].qs[i % QK8] = amax == 0.0f ? 0 : (int8_t)roundf(xi / d);
  if (i % QK8 == 0) y[i / QK8].d = d;
}

// k is a multiple of QK8.
void quantize_row_q8(const float* x, block_q8* y, int k, cudaStream_t stream) {
  quantize_q8<<<(k + 255) / 256, 256, 0, stream>>>(x, y, k);
}
