#include <cuda_runtime.h>

#define ELEMENTWISE(name, expression)                      \
  __global__ void name##_kernel(float* x) {                \
    const float v = x[threadIdx.x];                        \
    x[threadIdx.x] = expression;                           \
  }                                                        \
  void name(float* x) { name##_kernel<<<1, 256>>>(x); }

ELEMENTWISE(square, v * v)
ELEMENTWISE(negate, -v)
