#include <cuda_runtime.h>
#include <cstdint>

#define QBLOCK 32

struct QuantBlock {
  float scale;
  int8_t q[QBLOCK];
};

template <int Width>
__device__ __forceinline__ float group_max(float v) {
#if defined(__HIP_PLATFORM_AMD__)
  for (int m = Width / 2; m > 0; m >>= 1) v = fmaxf(v, __shfl_xor(v, m, Width));
#else
  for (int m = Width / 2; m > 0; m >>= 1) v = fmaxf(v, __shfl_xor_sync(0xffffffff, v, m, Width));
#endif
  return v;
}

__global__ void quantize(const float* x, QuantBlock* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int block = i / QBLOCK;
  const int pos = i % QBLOCK;
  const float scale = group_max<QBLOCK>(fabsf(x[i])) / 127.f;
  y[block].q[pos] = scale == 0.f ? 0 : static_cast<int8_t>(roundf(x[i] / scale));
  if (pos == 0) y[block].scale = scale;
}
