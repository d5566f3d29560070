#include <cuda_runtime.h>

template <typename T>
__device__ float largest(T v) { return v; }

template <>
__device__ float largest(float2 v) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  return fmaxf(v.x, v.y);
#endif
}

template <typename T>
__global__ void peaks(const T* x, float* out) { out[threadIdx.x] = largest<T>(x[threadIdx.x]); }

void run(const float* x, float* out) { peaks<float><<<1, 64>>>(x, out); }
