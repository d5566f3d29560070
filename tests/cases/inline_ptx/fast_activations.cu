#include <cuda_runtime.h>

__device__ __forceinline__ float fast_exp2(float x) {
#ifndef USE_ROCM
  float y;
  asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(y) : "f"(x));
  return y;
#else
  return exp2f(x);
#endif
}

__device__ __forceinline__ float fast_tanh(float x) {
  float y;
#ifndef PRECISE_MATH
  asm("tanh.approx.f32 %0, %1;" : "=f"(y) : "f"(x)); // expect: ptx/inline-assembly
#else
  y = tanhf(x);
#endif
  return y;
}

__device__ __forceinline__ float fast_rcp(float x) {
  float y = 1.f / x;
#if 0
  asm("rcp.approx.f32 %0, %1;" : "=f"(y) : "f"(x));
#endif
  // asm("rsqrt.approx.f32 %0, %1;" : "=f"(y) : "f"(x));
  return y;
}

__global__ void gated_unit(float* x) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  x[i] = fast_tanh(x[i]) * fast_rcp(1.f + fast_exp2(-x[i]));
}
