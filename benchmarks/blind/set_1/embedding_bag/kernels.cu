#include <cuda_runtime.h>
#include <cooperative_groups.h>

namespace cg = cooperative_groups;

struct BagArgs {
  const float* table;
  const int* indices;
  const int* bag_start;
  float* out;
  int bags, dim;
};

__global__ void mean_pool_kernel(BagArgs a) {
  const cg::thread_block block = cg::this_thread_block();
  const auto warp = cg::tiled_partition<32>(block);
  const int bag = blockIdx.x * warp.meta_group_size() + warp.meta_group_rank();
  if (bag >= a.bags) return;
  const int begin = a.bag_start[bag], end = a.bag_start[bag + 1];
  for (int d0 = 0; d0 < a.dim; d0 += warpSize) {
    const int d = d0 + warp.thread_rank();
    float sum = 0.f;
    for (int j0 = begin; j0 < end; j0 += warp.size()) {
      const int j = j0 + warp.thread_rank();
      const int mine = j < end ? a.indices[j] : 0;
      for (int k = 0; k < min(end - j0, (int)warp.size()); ++k) {
        const int row = warp.shfl(mine, k);
        if (d < a.dim) sum += a.table[row * a.dim + d];
      }
    }
    if (d < a.dim) a.out[bag * a.dim + d] = sum / max(end - begin, 1);
  }
}

void embedding_bag_mean(const BagArgs& args) { mean_pool_kernel<<<(args.bags + 3) / 4, 128>>>(args); }
