#include <cuda_runtime.h>
#include <cstdint>

#ifdef __HIP_PLATFORM_AMD__
constexpr int kWave = 64;
#else
constexpr int kWave = 32;
#endif

__device__ inline uint32_t my_word(bool bit) {
  const uint64_t votes = __ballot_sync(0xffffffff, bit);
  return uint32_t(votes >> (threadIdx.x % kWave & 32));
}

__global__ void split_planes(const uint16_t* values, int n, int planes, int words, uint32_t* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned v = i < n ? values[i] : 0;
  uint32_t keep = 0;
  for (int p = 0; p < planes; p++) {
    const uint32_t word = my_word(v >> p & 1);
    if (p == i % 32) keep = word;
  }
  if (i % 32 < planes && i / 32 < words) out[i % 32 * words + i / 32] = keep;
}

int plane_words(int n) { return (n + 31) / 32; }

void bitshuffle(const uint16_t* values, int n, int planes, uint32_t* out) {
  constexpr int threads = 2 * kWave;
  split_planes<<<(n + threads - 1) / threads, threads>>>(values, n, planes, plane_words(n), out);
}
