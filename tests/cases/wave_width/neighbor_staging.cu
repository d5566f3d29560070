#include <cuda_runtime.h>

constexpr int kBlock = 256;
constexpr int kLanes = 32; // expect: warp/mixed-width

__global__ void __launch_bounds__(kBlock) rotate_neighbors(const int* adj, int* out) {
  __shared__ int stage[kBlock / kLanes][kLanes]; // expect: warp/mixed-width
  const int lane = threadIdx.x % warpSize;
  const int w = threadIdx.x / warpSize;
  const int i = blockIdx.x * kBlock + threadIdx.x;
  stage[w][lane] = adj[i]; // expect: warp/mixed-width
  __syncthreads();
  out[i] = stage[w][(lane + 1) % warpSize];
}

__global__ void gather_rows(const float* table, const int* index, float* out, int dim) {
  const int item = (blockIdx.x * blockDim.x + threadIdx.x) / warpSize;
  const int lane = threadIdx.x % warpSize;
  for (int d = lane; d < dim; d += kLanes) atomicAdd(&out[item * dim + d], table[index[item] * dim + d]); // expect: warp/mixed-width
}
