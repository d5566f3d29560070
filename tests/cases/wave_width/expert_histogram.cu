#include <cuda_runtime.h>

#ifndef USE_ROCM
#define WARP_SIZE 32
#else
#define WARP_SIZE warpSize // expect: warp/size-not-constant
#endif

template <int N>
__device__ void clear_counts(int* p) {
  if (threadIdx.x < N) p[threadIdx.x] = 0;
}

__global__ void expert_histogram(const int* ids, int* out, int n) {
  __shared__ int counts[WARP_SIZE]; // expect: warp/size-not-constant
  constexpr int kLastSlot = WARP_SIZE - 1; // expect: warp/size-not-constant
  clear_counts<WARP_SIZE>(counts); // expect: warp/size-not-constant
  __syncthreads();
  for (int i = threadIdx.x; i < n; i += blockDim.x) atomicAdd(&counts[min(ids[i], kLastSlot)], 1);
  __syncthreads();
  if (threadIdx.x < WARP_SIZE) out[threadIdx.x] = counts[threadIdx.x];
}
