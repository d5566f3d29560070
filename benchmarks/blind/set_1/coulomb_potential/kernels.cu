#include <cuda_runtime.h>

#define TILE_SIZE 32

typedef struct {
  float x, y, z, q;
} Atom;

__device__ inline float screened(float r2, float kappa) {
  const float r = sqrtf(r2 + 0.01f);
  return __expf(-kappa * r) / r;
}

__global__ void potentialKernel(const Atom* __restrict__ atoms, float* __restrict__ phi, int numAtoms, float kappa) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int tgx = threadIdx.x & (TILE_SIZE - 1);
  const Atom self = atoms[i < numAtoms ? i : 0];
  float sum = 0.f;
  for (int start = 0; start < numAtoms; start += TILE_SIZE) {
    Atom held = {0.f, 0.f, 0.f, 0.f};
    if (start + tgx < numAtoms) held = atoms[start + tgx];
    for (int j = 0; j < TILE_SIZE; j++) {
      const float dx = __shfl_sync(0xffffffff, held.x, j) - self.x;
      const float dy = __shfl_sync(0xffffffff, held.y, j) - self.y;
      const float dz = __shfl_sync(0xffffffff, held.z, j) - self.z;
      const float q = __shfl_sync(0xffffffff, held.q, j);
      if (start + j != i) sum += q * screened(dx * dx + dy * dy + dz * dz, kappa);
    }
  }
  if (i < numAtoms) phi[i] = sum;
}

void computePotential(const Atom* atoms, float* phi, int numAtoms, float kappa) {
  const int threads = 4 * TILE_SIZE;
  potentialKernel<<<(numAtoms + threads - 1) / threads, threads>>>(atoms, phi, numAtoms, kappa);
}
