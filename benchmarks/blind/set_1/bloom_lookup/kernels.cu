#include <cuda_runtime.h>
#include <cstdint>

// A blocked Bloom filter: a key sets one bit in each word of one 128-byte line.
struct BloomFilter {
  static constexpr int words_per_line = 32;
  uint32_t* words;
  uint32_t lines;

  __device__ static uint32_t mix(uint32_t h) {
    h = (h ^ h >> 16) * 0x85ebca6bu;
    h = (h ^ h >> 13) * 0xc2b2ae35u;
    return h ^ h >> 16;
  }
  __device__ uint32_t* word(uint32_t key, int w) const { return words + mix(key) % lines * words_per_line + w; }
  __device__ uint32_t bit(uint32_t key, int w) const { return 1u << (mix(key + 0x9e3779b9u * (w + 1)) >> 27); }
};

__global__ void insert_kernel(BloomFilter f, const uint32_t* keys, int n) {
  const int t = blockIdx.x * blockDim.x + threadIdx.x;
  const int k = t / f.words_per_line, w = t % f.words_per_line;
  if (k < n) atomicOr(f.word(keys[k], w), f.bit(keys[k], w));
}

__global__ void contains_kernel(BloomFilter f, const uint32_t* keys, int n, bool* found) {
  const int t = blockIdx.x * blockDim.x + threadIdx.x;
  const int k = t / f.words_per_line, w = t % f.words_per_line;
  if (k >= n) return;
  const bool hit = __all_sync(0xffffffff, (*f.word(keys[k], w) & f.bit(keys[k], w)) != 0);
  if (w == 0) found[k] = hit;
}

void semi_join(BloomFilter f, const uint32_t* build, int n_build, const uint32_t* probe, int n_probe, bool* found) {
  auto blocks = [](int keys) { return (keys * BloomFilter::words_per_line + 255) / 256; };
  insert_kernel<<<blocks(n_build), 256>>>(f, build, n_build);
  contains_kernel<<<blocks(n_probe), 256>>>(f, probe, n_probe, found);
}
