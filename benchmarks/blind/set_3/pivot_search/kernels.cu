#include <cuda_runtime.h>

struct Candidate {
  float size;
  int row;
};

__device__ Candidate better(Candidate a, Candidate b) { return b.size > a.size || (b.size == a.size && b.row < a.row) ? b : a; }

__device__ Candidate best_in_warp(Candidate c) {
  for (int d = warpSize / 2; d > 0; d >>= 1)
    c = better(c, {__shfl_down_sync(0xffffffff, c.size, d), __shfl_down_sync(0xffffffff, c.row, d)});
  return c;
}

template <int Threads> __global__ void find_pivot(const float* matrices, int n, int column, int* pivot) {
  __shared__ Candidate winners[Threads / 32];
  const float* a = matrices + (size_t)blockIdx.x * n * n + column * n;
  Candidate c{-1.f, n};
  for (int r = column + threadIdx.x; r < n; r += Threads) c = better(c, {fabsf(a[r]), r});
  c = best_in_warp(c);
  if (threadIdx.x % 32 == 0) winners[threadIdx.x / 32] = c;
  __syncthreads();
  if (threadIdx.x == 0) {
    for (int w = 1; w < Threads / 32; w++) c = better(c, winners[w]);
    pivot[blockIdx.x] = c.row;
  }
}

void partial_pivots(const float* matrices, int batch, int n, int column, int* pivot) {
  find_pivot<128><<<batch, 128>>>(matrices, n, column, pivot);
}
