#include <cuda_runtime.h>
#include <cooperative_groups.h>

namespace cg = cooperative_groups;

using Team = cg::thread_block_tile<32>;

// How many of the first `diagonal` merged items come from a.
__device__ int split_point(const Team& team, const int* a, int na, const int* b, int nb, int diagonal) {
  int lo = max(0, diagonal - nb), hi = min(diagonal, na);
  while (lo < hi) {
    const int stride = (hi - lo + 31) / 32;
    const int probe = lo + team.thread_rank() * stride;
    const unsigned taken = team.ballot(probe < hi && a[probe] <= b[diagonal - 1 - probe]);
    const int count = __popc(taken);
    hi = min(hi, lo + count * stride);
    if (count) lo += (count - 1) * stride + 1;
  }
  return lo;
}

__global__ void find_splits(const int* a, int na, const int* b, int nb, int parts, int* splits) {
  const Team team = cg::tiled_partition<32>(cg::this_thread_block());
  const int part = blockIdx.x * team.meta_group_size() + team.meta_group_rank();
  if (part >= parts) return;
  const int at = split_point(team, a, na, b, nb, (long long)(na + nb) * part / parts);
  if (team.thread_rank() == 0) splits[part] = at;
}

void merge_splits(const int* a, int na, const int* b, int nb, int parts, int* splits) {
  find_splits<<<(parts + 3) / 4, 128>>>(a, na, b, nb, parts, splits);
}
