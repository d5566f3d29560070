#include <cuda_runtime.h>
#include <cstdint>

__device__ bool has_edge(const int* adj, int lo, int hi, int target) {
  while (lo < hi) {
    const int mid = (lo + hi) / 2;
    if (adj[mid] == target) return true;
    if (adj[mid] < target) lo = mid + 1;
    else hi = mid;
  }
  return false;
}

__global__ void common_neighbours(const int* ptr, const int* adj, const int2* edges, int m, unsigned* total) {
  const int tid = blockIdx.x * blockDim.x + threadIdx.x;
  const int edge = tid >> 5, lane = tid & 31;
  unsigned found = 0;
  if (edge < m) {
    const int u = edges[edge].x, v = edges[edge].y;
    for (int j = ptr[u] + lane; j < ptr[u + 1]; j += 32) found += has_edge(adj, ptr[v], ptr[v + 1], adj[j]);
  }
  found = __reduce_add_sync(0xffffffff, found);
  if (lane == 0 && found) atomicAdd(total, found);
}

void count_triangles(const int* ptr, const int* adj, const int2* edges, int m, unsigned* total) {
  const int threads = 128;
  const int edges_per_block = threads / 32;
  cudaMemset(total, 0, sizeof(unsigned));
  common_neighbours<<<(m + edges_per_block - 1) / edges_per_block, threads>>>(ptr, adj, edges, m, total);
}
