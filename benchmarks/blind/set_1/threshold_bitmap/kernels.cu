#include <cuda_runtime.h>
#include <cstdint>

template <typename T> struct Image {
  T* data;
  int width, height, pitch;
  __device__ T& at(int x, int y) const { return data[y * pitch + x]; }
};

template <typename Predicate> __global__ void pack_pixels(Image<const uint8_t> src, Image<uint32_t> dst, Predicate is_set) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  const bool inside = x < src.width && y < src.height;
  const uint32_t word = __ballot_sync(0xffffffff, inside && is_set(src.at(x, y)));
  if (threadIdx.x == 0 && y < src.height) dst.at(blockIdx.x, y) = word;
}

struct InRange {
  uint8_t low, high;
  __device__ bool operator()(uint8_t v) const { return v >= low && v <= high; }
};

// Writes one bit per pixel; each row of `bits` is padded to whole words.
void threshold_to_bitmap(const uint8_t* gray, uint32_t* bits, int width, int height, uint8_t low, uint8_t high) {
  const int words = (width + 31) / 32;
  Image<const uint8_t> src{gray, width, height, width};
  Image<uint32_t> dst{bits, words, height, words};
  const dim3 block(32, 8);
  const dim3 grid(words, (height + block.y - 1) / block.y);
  pack_pixels<<<grid, block>>>(src, dst, InRange{low, high});
}
