#include <cuda_runtime.h>
#include <cstdint>

#if defined(__HIP_PLATFORM_AMD__)
using lane_mask_t = uint64_t;
constexpr int kWarp = 64;
#define POPCOUNT __popcll
#else
using lane_mask_t = uint32_t;
constexpr int kWarp = 32;
#define POPCOUNT __popc
#endif

constexpr int kTile = 128;

__device__ inline lane_mask_t lanes_before(int lane) { return (1u << lane) - 1u; }

// Sorts each tile by its low `bits` bits, one stable split per bit.
__global__ void sort_tiles_kernel(uint32_t* keys, int n, int bits) {
  __shared__ uint32_t staged[kTile];
  __shared__ int ones_in[kTile / kWarp];
  const int t = threadIdx.x, lane = t % kWarp, warp = t / kWarp, i = blockIdx.x * kTile + t;
  uint32_t key = i < n ? keys[i] : UINT32_MAX;
  for (int b = 0; b < bits; ++b) {
    const bool one = key >> b & 1;
    const lane_mask_t votes = __ballot_sync(~lane_mask_t(0), one);
    if (lane == 0) ones_in[warp] = POPCOUNT(votes);
    __syncthreads();
    int before = POPCOUNT(votes & lanes_before(lane)), total = 0;
    for (int w = 0; w < kTile / kWarp; ++w) {
      if (w < warp) before += ones_in[w];
      total += ones_in[w];
    }
    staged[one ? kTile - total + before : t - before] = key;
    __syncthreads();
    key = staged[t];
  }
  if (i < n) keys[i] = key;
}

void sort_tiles(uint32_t* keys, int n, int bits) { sort_tiles_kernel<<<(n + kTile - 1) / kTile, kTile>>>(keys, n, bits); }
