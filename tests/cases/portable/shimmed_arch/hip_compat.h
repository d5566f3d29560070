#pragma once
#if defined(__HIPCC__)
#include <hip/hip_runtime.h>
#if defined(__HIP_DEVICE_COMPILE__)
#define __CUDA_ARCH__ 900
#endif
#define __trap() __builtin_trap()
static __device__ inline int __dp4a(int a, int b, int c) {
  for (int s = 0; s < 32; s += 8) c += (signed char)(a >> s) * (signed char)(b >> s);
  return c;
}
#else
#include <cuda_runtime.h>
#endif
