#include <cuda_runtime.h>
#include <cstdio>
#include <stdexcept>

void *scratch(size_t bytes, cudaStream_t s) {
  void *p = nullptr;
#if CUDART_VERSION >= 11020 // expect: arch/unsupported-branch
  cudaMallocAsync(&p, bytes, s);
#else
  throw std::runtime_error("stream-ordered allocation needs CUDA 11.2");
#endif
  return p;
}

void release(void *p, cudaStream_t s) {
#if CUDART_VERSION >= 11020
  cudaFreeAsync(p, s);
#else
  cudaStreamSynchronize(s);
  cudaFree(p);
#endif
}

__global__ void clamp_all(float *x) {
#if defined(USE_ROCM) || (defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700)
  x[threadIdx.x] = __saturatef(x[threadIdx.x]);
#endif
}
