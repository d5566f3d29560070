#include <cuda_runtime.h>

__device__ int reserve(int* counter, bool wanted) {
  const int lane = threadIdx.x % warpSize;
  const auto votes = __ballot_sync(0xffffffff, wanted);
  int base = 0;
  if (lane == 0) base = atomicAdd(counter, __popcll(votes));
  base = __shfl_sync(0xffffffff, base, 0);
  return base + __popcll(votes & ((1u << lane) - 1));
}

__global__ void collect(const int* degree, int n, int k, int* queue, int* size) {
  const int v = blockIdx.x * blockDim.x + threadIdx.x;
  const bool leaves = v < n && degree[v] < k;
  const int slot = reserve(size, leaves);
  if (leaves) queue[slot] = v;
}

__global__ void detach(const int* first, const int* neighbour, const int* queue, const int* size, int* degree) {
  for (int q = blockIdx.x; q < *size; q += gridDim.x) {
    const int v = queue[q];
    for (int e = first[v] + threadIdx.x; e < first[v + 1]; e += blockDim.x) atomicSub(degree + neighbour[e], 1);
  }
}

void peel_once(const int* first, const int* neighbour, int n, int k, int* degree, int* queue, int* size) {
  cudaMemset(size, 0, sizeof(int));
  collect<<<(n + 127) / 128, 128>>>(degree, n, k, queue, size);
  detach<<<4, 32>>>(first, neighbour, queue, size, degree);
}
