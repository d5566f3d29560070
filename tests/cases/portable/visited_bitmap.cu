#include <cuda_runtime.h>
#include <cstdint>

__device__ inline uint32_t rotl(uint32_t x, int r) {
  return (x << r) | (x >> (32 - r));
}

__global__ void mark_visited(const uint64_t* keys, uint32_t* bitmap, uint32_t bits, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const uint32_t hi = static_cast<uint32_t>(keys[i] >> 32);
  const uint32_t lo = static_cast<uint32_t>(keys[i] & 0xffffffff);
  const uint32_t slot = (rotl(hi, 13) ^ lo) % bits;
  atomicOr(&bitmap[slot >> 5], 1u << (slot & 31));
}

__global__ void expand_bitmap(const uint32_t* bitmap, bool* flags, int n) {
  const int tid = blockIdx.x * blockDim.x + threadIdx.x;
  if (tid < n) flags[tid] = (bitmap[tid / 32] >> (tid % 32)) & 1u;
}
