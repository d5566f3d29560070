#include <cuda_runtime.h>
#include <cstdint>

using bitmask_word = uint32_t;
constexpr int kBitsPerWord = 8 * sizeof(bitmask_word);

__device__ inline bitmask_word vote_word(bool flag) {
  const unsigned long long votes = __ballot_sync(0xffffffff, flag);
  const int first = (threadIdx.x % warpSize) / kBitsPerWord * kBitsPerWord;
  return static_cast<bitmask_word>(votes >> first);
}

template <int BLOCK> __global__ void valid_if_kernel(const float* values, int n, float sentinel, bitmask_word* mask, int* valid) {
  int count = 0;
  for (int base = blockIdx.x * BLOCK; base < n; base += gridDim.x * BLOCK) {
    const int i = base + threadIdx.x;
    const bitmask_word word = vote_word(i < n && values[i] != sentinel);
    if (i % kBitsPerWord == 0 && i < n) {
      mask[i / kBitsPerWord] = word;
      count += __popc(word);
    }
  }
  if (count) atomicAdd(valid, count);
}

void build_null_mask(const float* values, int n, float sentinel, bitmask_word* mask, int* valid) {
  constexpr int block = 128;
  cudaMemset(valid, 0, sizeof(int));
  const int grid = min((n + block - 1) / block, 64);
  valid_if_kernel<block><<<grid, block>>>(values, n, sentinel, mask, valid);
}
