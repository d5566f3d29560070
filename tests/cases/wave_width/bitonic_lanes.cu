#include <cuda_runtime.h>

template <int Stride>
__device__ __forceinline__ int exchange(int key, bool ascending) {
  const int other = __shfl_xor_sync(0xFFFFFFFFU, key, Stride, 32); // expect: warp/narrow-mask
  return ((threadIdx.x & Stride) == 0) == ascending ? min(key, other) : max(key, other);
}

__global__ void sort_quads(int* keys, int* duplicates, int* largest) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  int key = exchange<1>(keys[i], (threadIdx.x & 2) == 0);
  key = exchange<1>(exchange<2>(key, true), true);
  keys[i] = key;
  const unsigned equal = __match_any_sync(0xFFFFFFFFU, key); // expect: warp/ballot-truncated, warp/narrow-mask
  duplicates[i] = __popc(equal) - 1; // expect: warp/ballot-truncated
  atomicMax(largest, __reduce_max_sync(0xFFFFFFFFU, key)); // expect: warp/narrow-mask
}
