#include <cuda_runtime.h>

__device__ __forceinline__ int reserve_slot(int* counter, bool wanted) {
  const unsigned voters = __ballot_sync(0xffffffff, wanted);
  if (voters == 0) return -1;
  const int lane = threadIdx.x & 31;
  const int leader = __ffs(voters) - 1;
  int base = 0;
  if (lane == leader) base = atomicAdd(counter, __popc(voters));
  base = __shfl_sync(0xffffffff, base, leader);
  return base + __popc(voters & ((1u << lane) - 1));
}

// Bottom-up step: an unvisited vertex joins the frontier when a neighbour is in the current level.
__global__ void pull_step(const int* row_ptr, const int* adj, const int* depth, int level, int n, int* queue, int* size) {
  const int v = blockIdx.x * blockDim.x + threadIdx.x;
  bool reached = false;
  if (v < n && depth[v] > level) {
    for (int e = row_ptr[v]; e < row_ptr[v + 1] && !reached; ++e) reached = depth[adj[e]] == level;
  }
  const int slot = reserve_slot(size, reached);
  if (reached) queue[slot] = v;
}

int next_frontier(const int* row_ptr, const int* adj, const int* depth, int level, int n, int* queue) {
  int* d_size;
  int size = 0;
  cudaMalloc(&d_size, sizeof(int));
  cudaMemset(d_size, 0, sizeof(int));
  pull_step<<<(n + 127) / 128, 128>>>(row_ptr, adj, depth, level, n, queue, d_size);
  cudaMemcpy(&size, d_size, sizeof(int), cudaMemcpyDeviceToHost);
  cudaFree(d_size);
  return size;
}
