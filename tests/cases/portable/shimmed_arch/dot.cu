#include "hip_compat.h"

__global__ void dot_bytes(const int* a, const int* b, int* out) {
#if __CUDA_ARCH__ >= 610
  if (!out) __trap();
  out[threadIdx.x] = __dp4a(a[threadIdx.x], b[threadIdx.x], 0);
#endif
}
