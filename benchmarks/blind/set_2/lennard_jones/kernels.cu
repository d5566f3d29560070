#include <cuda_runtime.h>

#define TILE_SIZE 32

__device__ float pair_energy(float3 a, float3 b) {
  const float dx = a.x - b.x, dy = a.y - b.y, dz = a.z - b.z;
  const float r2 = 1.f / (dx * dx + dy * dy + dz * dz), r6 = r2 * r2 * r2;
  return 4.f * r6 * (r6 - 1.f);
}

template <class T> __device__ void pass_on(T& v) {
  v = __shfl_sync(0xffffffff, v, (threadIdx.x + 1) & (TILE_SIZE - 1));
}

__global__ void energy_kernel(const float3* atoms, int n, float* energy) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float3 mine = atoms[min(i, n - 1)];
  float sum = 0.f;
  for (int tile = 0; tile < n; tile += TILE_SIZE) {
    int j = tile + (threadIdx.x & (TILE_SIZE - 1));
    float3 other = atoms[min(j, n - 1)];
    for (int turn = 0; turn < TILE_SIZE; turn++) {
      if (i < n && j < n && i != j) sum += pair_energy(mine, other);
      pass_on(other.x), pass_on(other.y), pass_on(other.z), pass_on(j);
    }
  }
  if (i < n) energy[i] = 0.5f * sum;
}

void atom_energies(const float3* atoms, int n, float* energy) {
  energy_kernel<<<(n + 63) / 64, 64>>>(atoms, n, energy);
}
