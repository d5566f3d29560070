#include <cuda_runtime.h>

__host__ __device__ inline void add_energy(double* cell, double amount) {
#ifdef __CUDA_ARCH__ // expect: arch/host-path-on-device
  atomicAdd(cell, amount);
#else
  *cell += amount;
#endif
}

__host__ __device__ inline void add_count(int* cell) {
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
  atomicAdd(cell, 1);
#else
  ++*cell;
#endif
}

__global__ void deposit(const int* zone, const double* energy, double* tally, int* events, int n) {
  const int p = blockIdx.x * blockDim.x + threadIdx.x;
  if (p >= n) return;
  add_energy(&tally[zone[p]], energy[p]);
  add_count(&events[zone[p]]);
}
