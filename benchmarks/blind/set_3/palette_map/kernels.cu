#include <cuda_runtime.h>
#include <climits>
#include <cstdint>

__device__ int colour_distance(uint32_t a, uint32_t b) {
  int total = 0;
  for (int shift = 0; shift < 24; shift += 8) {
    const int d = int(a >> shift & 255) - int(b >> shift & 255);
    total += d * d;
  }
  return total;
}

__global__ void nearest_entry(const uint32_t* pixels, int n, const uint32_t* palette, int colours, uint8_t* index) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x % 32;
  const uint32_t pixel = i < n ? pixels[i] : 0;
  int best = INT_MAX;
  for (int page = 0; page < colours; page += 32) {
    uint32_t entry = page + lane < colours ? palette[page + lane] : 0;
    for (int turn = 0; turn < 32; turn++) {
      const int id = page + (lane + turn) % 32;
      if (id < colours) best = min(best, colour_distance(pixel, entry) << 8 | id);
      entry = __shfl_sync(0xffffffff, entry, (lane + 1) % 32);
    }
  }
  if (i < n) index[i] = best & 255;
}

void map_to_palette(const uint32_t* pixels, int n, const uint32_t* palette, int colours, uint8_t* index) {
  nearest_entry<<<(n + 127) / 128, 128>>>(pixels, n, palette, colours, index);
}
