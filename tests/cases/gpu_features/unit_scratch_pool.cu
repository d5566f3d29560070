#include <cuda_runtime.h>

constexpr int kScratch = 8192;

__device__ inline unsigned unit_number() {
#ifdef __HIP_PLATFORM_AMD__
  return __smid();
#else
  unsigned id;
  asm volatile("mov.u32 %0, %%smid;" : "=r"(id));
  return id;
#endif
}

// The pool has one part for each multiprocessor; AMD's numbers have gaps and run past the count.
__global__ void spill_products(const double* a, double* pool, double* out) {
  double* mine = pool + size_t(unit_number()) * kScratch; // expect: arch/smid-index
  for (int i = threadIdx.x; i < kScratch; i += blockDim.x) mine[i] = a[i] * blockIdx.x;
  __syncthreads();
  out[blockIdx.x * blockDim.x + threadIdx.x] = mine[kScratch - 1 - threadIdx.x];
}

__global__ void note_placement(unsigned* where) {
  if (threadIdx.x == 0) where[blockIdx.x] = unit_number();
}

void products(const double* a, double* out, int blocks, const cudaDeviceProp& gpu) {
  double* pool;
  cudaMalloc(&pool, sizeof(double) * kScratch * gpu.multiProcessorCount);
  spill_products<<<blocks, 1024>>>(a, pool, out);
  cudaFree(pool);
}
