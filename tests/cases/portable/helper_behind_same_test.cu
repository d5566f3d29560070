#include <cuda_runtime.h>

template <int N>
__device__ float dot_fast(const float (&a)[N], const float (&b)[N]) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 750
  float sum = 0.f;
  for (int i = 0; i < N; ++i) sum = __fmaf_rn(a[i], b[i], sum);
  return sum;
#else
  return 0.f;
#endif
}

template <int N>
__device__ float dot(const float (&a)[N], const float (&b)[N]) {
#if __CUDA_ARCH__ >= 750 && defined(USE_FAST_DOT)
  return dot_fast(a, b);
#else
  float sum = 0.f;
  for (int i = 0; i < N; ++i) sum += a[i] * b[i];
  return sum;
#endif
}

__global__ void lengths(const float* x, float* out) {
  const float v[2] = {x[2 * threadIdx.x], x[2 * threadIdx.x + 1]};
  out[threadIdx.x] = dot(v, v);
}
