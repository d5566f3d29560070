#include <cuda_runtime.h>
#include <cooperative_groups.h>

namespace cg = cooperative_groups;

template <class Tile> __device__ float scan(const Tile& tile, float v) {
  for (unsigned d = 1; d < tile.size(); d *= 2) {
    const float before = tile.shfl_up(v, d);
    if (tile.thread_rank() >= d) v += before;
  }
  return v;
}

__global__ void resample(const float* weight, const float* jitter, int filters, int* ancestor) {
  const auto tile = cg::tiled_partition<32>(cg::this_thread_block());
  const int filter = blockIdx.x * tile.meta_group_size() + tile.meta_group_rank();
  if (filter >= filters) return;
  const int me = tile.thread_rank();
  const float cdf = scan(tile, weight[filter * 32 + me]);
  const float total = tile.shfl(cdf, 31);
  int chosen = 0;
  for (int k = 0; k < 32; k++) {
    const unsigned passed = tile.ballot(cdf <= (k + jitter[filter]) * total / 32);
    if (k == me) chosen = min(__popc(passed), 31);
  }
  ancestor[filter * 32 + me] = chosen;
}

void systematic_resample(const float* weight, const float* jitter, int filters, int* ancestor) {
  resample<<<(filters + 2) / 3, 96>>>(weight, jitter, filters, ancestor);
}
