#include <cuda_runtime.h>
#include "constants.h"

using namespace coloring;

__global__ void gather_higher(const int* start, const int* adj, int* out, int* highest) {
  const int v = (blockIdx.x * blockDim.x + threadIdx.x) >> kLog2Group;
  const int lane = threadIdx.x & (kGroup - 1);
  const int e = start[v] + lane;
  const bool higher = e < start[v + 1] && adj[e] > v;
  const int chosen = __ballot_sync(kWholeGroup, higher); // expect: warp/ballot-truncated, warp/narrow-mask
  if (higher) out[start[v] + __popc(chosen << (kGroup - 1 - lane)) - 1] = adj[e]; // expect: warp/ballot-truncated
  if (lane == 0) highest[v] = kGroup - 1 - __clz(chosen); // expect: warp/ballot-truncated
}

__global__ void forbid_color(uint32_t* possible, const int* color, int words) {
  const int v = blockIdx.x * blockDim.x + threadIdx.x;
  possible[v * words + color[v] / kBitsPerWord] &= ~(1u << (color[v] % kBitsPerWord));
}
