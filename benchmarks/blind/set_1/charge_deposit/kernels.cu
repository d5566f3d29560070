#include <cuda_runtime.h>

struct Grid1D {
  float origin, inverse_spacing;
  int cells;
  __device__ int cell_of(float x) const { return min(max(int((x - origin) * inverse_spacing), 0), cells - 1); }
};

// Threads that hit the same cell add up their charge first, and one of them does the atomic.
__device__ void deposit(float* density, int cell, float charge, float* staging) {
  const int lane = threadIdx.x % warpSize;
  float* mine = staging + (threadIdx.x - lane);
  mine[lane] = charge;
  __syncwarp();
  unsigned long long peers = __match_any_sync(0xffffffff, cell);
  if (cell < 0 || lane != __ffsll(peers) - 1) return;
  float total = 0.f;
  for (; peers; peers &= peers - 1) total += mine[__ffsll(peers) - 1];
  atomicAdd(density + cell, total);
}

__global__ void deposit_kernel(const float* position, const float* charge, int n, Grid1D grid, float* density) {
  extern __shared__ float staging[];
  const int p = blockIdx.x * blockDim.x + threadIdx.x;
  const bool real = p < n;
  deposit(density, real ? grid.cell_of(position[p]) : -1, real ? charge[p] : 0.f, staging);
}

void deposit_charge(const float* position, const float* charge, int n, Grid1D grid, float* density) {
  const int threads = 3 * 32;
  cudaMemset(density, 0, grid.cells * sizeof(float));
  deposit_kernel<<<(n + threads - 1) / threads, threads, threads * sizeof(float)>>>(position, charge, n, grid, density);
}
