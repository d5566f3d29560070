#include <cooperative_groups.h>

namespace cg = cooperative_groups;

__global__ void __cluster_dims__(2, 1, 1) swap_halos(float* data) { // expect: arch/cluster
  __shared__ float halo[64];
  cg::cluster_group cluster = cg::this_cluster(); // expect: arch/cluster
  cg::thread_block block = cg::this_thread_block();
  halo[threadIdx.x] = data[blockIdx.x * 64 + threadIdx.x];
  block.sync();
  cluster.sync(); // expect: arch/cluster
  const float* other = cluster.map_shared_rank(halo, cluster.block_rank() ^ 1); // expect: arch/cluster
  data[blockIdx.x * 64 + threadIdx.x] = other[threadIdx.x];
  cluster.sync(); // expect: arch/cluster
}
