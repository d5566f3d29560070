#include <cuda_runtime.h>
#include <cstdint>

namespace {
__device__ uint32_t mix(uint32_t word, uint32_t position) {
  uint32_t h = word ^ (position * 0x9e3779b9u);
  h = (h ^ h >> 16) * 0x85ebca6bu;
  h = (h ^ h >> 13) * 0xc2b2ae35u;
  return h ^ h >> 16;
}

__global__ void digest_kernel(const uint32_t* words, const int* start, int packets, uint32_t* digest) {
  const int packet = (blockIdx.x * blockDim.x + threadIdx.x) / warpSize;
  const int lane = threadIdx.x % warpSize;
  if (packet >= packets) return;
  const int first = start[packet], length = start[packet + 1] - first;
  uint32_t h = 0;
  for (int i = lane; i < length; i += warpSize) h ^= mix(words[first + i], i);
  for (int m = 1; m < warpSize; m *= 2) h ^= __shfl_xor_sync(0xffffffff, h, m);
  if (lane == 0) digest[packet] = mix(h, length);
}

struct Plan {
  int threads, packets_per_block;
  explicit Plan(int t) : threads(t), packets_per_block(t >> 5) {}
  int blocks(int packets) const { return (packets + packets_per_block - 1) / packets_per_block; }
};
}  // namespace

void digest_packets(const uint32_t* words, const int* start, int packets, uint32_t* digest) {
  const Plan plan(packets > 64 ? 256 : 128);
  digest_kernel<<<plan.blocks(packets), plan.threads>>>(words, start, packets, digest);
}
