#include <cuda_runtime.h>
#include <cstdint>

__device__ int magnitude_rank(float w) {
  const int me = threadIdx.x & 3;
  int larger = 0;
#pragma unroll
  for (int m = 1; m < 4; m++) {
    const float other = fabsf(__shfl_xor_sync(0xffffffff, w, m));
    larger += other > fabsf(w) || (other == fabsf(w) && (me ^ m) < me);
  }
  return larger;
}

__global__ void prune_2_of_4(const float* dense, int n, float* kept, uint8_t* pattern) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x, me = i & 3;
  const float w = i < n ? dense[i] : 0.f;
  const bool keep = magnitude_rank(w) < 2;
  unsigned bits = unsigned(keep) << me;
  bits |= __shfl_xor_sync(0xffffffff, bits, 1);
  bits |= __shfl_xor_sync(0xffffffff, bits, 2);
  if (i >= n) return;
  if (keep) kept[i / 4 * 2 + __popc(bits & ((1u << me) - 1))] = w;
  if (me == 0) pattern[i / 4] = bits;
}

void prune(const float* dense, int groups, float* kept, uint8_t* pattern) {
  constexpr int kWarpSize = 32, kThreads = 5 * kWarpSize;
  prune_2_of_4<<<(4 * groups + kThreads - 1) / kThreads, kThreads>>>(dense, 4 * groups, kept, pattern);
}
