#include <cuda_runtime.h>
#include <algorithm>

struct Graph {
  const int* in_offsets;
  const int* sources;
  const int* out_degree;
  int vertices;
};

__global__ void contributions(Graph g, const float* rank, float* share) {
  int v = blockIdx.x * blockDim.x + threadIdx.x;
  if (v < g.vertices) share[v] = g.out_degree[v] ? rank[v] / g.out_degree[v] : 0.f;
}

__global__ void gather(Graph g, const float* share, float* rank, float damping) {
  const int lane = threadIdx.x & (warpSize - 1);
  const int warps = gridDim.x * blockDim.x / warpSize;
  for (int v = (blockIdx.x * blockDim.x + threadIdx.x) / warpSize; v < g.vertices; v += warps) {
    float sum = 0.f;
    for (int e = g.in_offsets[v] + lane; e < g.in_offsets[v + 1]; e += warpSize) sum += share[g.sources[e]];
    for (int d = 1; d < warpSize; d <<= 1) sum += __shfl_xor_sync(0xffffffff, sum, d);
    if (lane == 0) rank[v] = (1.f - damping) / g.vertices + damping * sum;
  }
}

void pagerank(Graph g, float* rank, float* scratch, int iterations) {
  const int blocks = std::min((g.vertices * 32 + 255) / 256, 1024);
  for (int it = 0; it < iterations; ++it) {
    contributions<<<(g.vertices + 255) / 256, 256>>>(g, rank, scratch);
    gather<<<blocks, 256>>>(g, scratch, rank, 0.85f);
  }
}
