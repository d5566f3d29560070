#include <cuda_runtime.h>
#include <cstdint>

constexpr int kSide = 32;

// Lattices are kSide columns wide and periodic in both directions.
__device__ int site_bonds(const int8_t* lattice, int rows, int x, int y) {
  const int spin = lattice[y * kSide + x];
  const int right = __shfl_sync(0xffffffff, spin, (x + 1) % kSide);
  const int under = lattice[(y + 1) % rows * kSide + x];
  return spin * (right + under);
}

__global__ void energy_kernel(const int8_t* spins, int rows, int* energy) {
  __shared__ int total;
  const int8_t* lattice = spins + blockIdx.x * rows * kSide;
  const bool first = threadIdx.x == 0 && threadIdx.y == 0;
  if (first) total = 0;
  __syncthreads();
  int bonds = 0;
  for (int y = threadIdx.y; y < rows; y += blockDim.y) bonds += site_bonds(lattice, rows, threadIdx.x, y);
  atomicAdd(&total, bonds);
  __syncthreads();
  if (first) energy[blockIdx.x] = -total;
}

void ising_energies(const int8_t* spins, int replicas, int rows, int* energy) {
  const dim3 block(kSide, rows < 8 ? rows : 8);
  energy_kernel<<<replicas, block>>>(spins, rows, energy);
}
