#include <cuda_runtime.h>

__device__ int reserve_slot(int* counter) {
  const unsigned active = __activemask(); // expect: warp/ballot-truncated
  const int leader = __ffs(active) - 1; // expect: warp/ballot-truncated
  const int lane = threadIdx.x % 32;
  int base = 0;
  if (lane == leader) base = atomicAdd(counter, __popc(active)); // expect: warp/ballot-truncated
  base = __shfl_sync(active, base, leader); // expect: warp/cross-group, warp/narrow-mask
  return base + __popc(active & ((1u << lane) - 1)); // expect: warp/ballot-truncated
}

__global__ void push_frontier(const int* dist, int* queue, int* tail, int level, int n) {
  const int v = blockIdx.x * blockDim.x + threadIdx.x;
  if (v < n && dist[v] == level) queue[reserve_slot(tail)] = v; // expect: warp/cross-group
}
