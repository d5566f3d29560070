#include <cuda_runtime.h>
#include <cstdint>

struct Warp {
  static constexpr std::uint64_t kAll = 0xFFFFFFFF; // expect: warp/half-mask
};

__global__ void checksum(const unsigned* words, unsigned* out) {
  unsigned x = words[blockIdx.x * blockDim.x + threadIdx.x];
  for (int d = 1; d < warpSize; d += d) x ^= __shfl_xor_sync(Warp::kAll, x, d); // expect: warp/half-mask
  if (threadIdx.x % warpSize == 0) atomicXor(out, x);
}

__global__ void first_word(const unsigned* words, unsigned* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = __shfl_sync(0xffffffffull, words[i], 0); // expect: warp/half-mask
}

__global__ void low_halves(const std::uint64_t* wide, unsigned* out) {
  out[threadIdx.x] = wide[threadIdx.x] & 0xffffffffull;
}
