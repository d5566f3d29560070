#include <cooperative_groups.h>

namespace cg = cooperative_groups;

__global__ void tile_totals(const float* grad, float* out) {
  auto tile = cg::tiled_partition<32>(cg::this_thread_block());
  float v = grad[blockIdx.x * blockDim.x + threadIdx.x];
  for (int d = tile.size() / 2; d > 0; d /= 2) v += tile.shfl_xor(v, d);
  if (tile.thread_rank() == 0) atomicAdd(out, v);
}

__global__ void count_per_gaussian(const int* gaussian, int* hits) {
  auto tile = cg::tiled_partition<32>(cg::this_thread_block());
  const int id = gaussian[blockIdx.x * blockDim.x + threadIdx.x];
  auto peers = cg::labeled_partition(tile, id); // expect: arch/cooperative-groups
  if (peers.thread_rank() == 0) atomicAdd(&hits[id], (int)peers.size());
}
