#include <cuda_runtime.h>

struct Relaxation {
  const int *first, *source, *weight;
  int vertices;
  int group;
};

__global__ void relax(Relaxation r, const int* distance, int* next) {
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  const int v = thread / r.group, member = thread % r.group;
  if (v >= r.vertices) return;
  int best = distance[v];
  for (int e = r.first[v] + member; e < r.first[v + 1]; e += r.group)
    best = min(best, distance[r.source[e]] + r.weight[e]);
  for (int d = warpSize >> 1; d; d >>= 1) best = min(best, __shfl_down_sync(0xffffffff, best, d));
  if (member == 0) next[v] = best;
}

static int device_group() {
  int device = 0, value = 32;
  cudaGetDevice(&device);
  cudaDeviceGetAttribute(&value, cudaDevAttrWarpSize, device);
  return value;
}

void bellman_ford_round(const int* first, const int* source, const int* weight, int n, const int* distance, int* next) {
  const Relaxation r{first, source, weight, n, device_group()};
  const int per_block = 256 / r.group;
  relax<<<(n + per_block - 1) / per_block, 256>>>(r, distance, next);
}
