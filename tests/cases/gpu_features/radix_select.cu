#include <cuda_runtime.h>

constexpr int kCandidates = 24 * 1024;
constexpr size_t kSelectBytes = kCandidates * sizeof(int);
constexpr size_t kHistogramBytes = 8 * 1024 * sizeof(int);

__global__ void __launch_bounds__(128, 8) select_pass(const int* in, int* out) {
  extern __shared__ int pool[];
  for (int i = threadIdx.x; i < kCandidates; i += blockDim.x) pool[i] = in[i];
  __syncthreads();
  out[threadIdx.x] = pool[kCandidates - 1 - threadIdx.x];
}

__global__ void __launch_bounds__(256) histogram_pass(const int* in, int* out) {
  extern __shared__ int bins[];
  bins[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = bins[255 - threadIdx.x];
}

void select_top(const int* in, int* out, cudaStream_t s) {
  histogram_pass<<<1, 256, kHistogramBytes, s>>>(in, out);
  cudaFuncSetAttribute(select_pass, cudaFuncAttributeMaxDynamicSharedMemorySize, kSelectBytes); // expect: arch/shared-memory-limit, library/signature-differs
  select_pass<<<1, 128, kSelectBytes, s>>>(in, out); // expect: arch/shared-memory-limit
}
