#include <cuda_runtime.h>
#include <cstdint>

constexpr int kSitesPerBlock = 4;

// Votes are counted in shared memory, with one set of counters for each warp.
__global__ void call_bases(const uint8_t* bases, const uint8_t* quality, int sites, int depth, uint8_t* calls) {
  __shared__ int votes[kSitesPerBlock][4];
  const int slot = threadIdx.x / warpSize, lane = threadIdx.x % warpSize;
  const int site = blockIdx.x * (blockDim.x / warpSize) + slot;
  if (site >= sites) return;
  if (lane < 4) votes[slot][lane] = 0;
  __syncwarp();
  for (int r = lane; r < depth; r += warpSize)
    atomicAdd(&votes[slot][bases[site * depth + r]], (int)quality[site * depth + r]);
  __syncwarp();
  if (lane == 0) {
    int best = 0;
    for (int b = 1; b < 4; b++)
      if (votes[slot][b] > votes[slot][best]) best = b;
    calls[site] = best;
  }
}

void consensus(const uint8_t* bases, const uint8_t* quality, int sites, int depth, uint8_t* calls) {
  static const int lanes_per_site = [] {
    cudaDeviceProp properties;
    cudaGetDeviceProperties(&properties, 0);
    return properties.warpSize;
  }();
  const int blocks = (sites + kSitesPerBlock - 1) / kSitesPerBlock;
  call_bases<<<blocks, kSitesPerBlock * lanes_per_site>>>(bases, quality, sites, depth, calls);
}
