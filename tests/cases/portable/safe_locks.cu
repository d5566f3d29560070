#include <cuda_runtime.h>

__device__ int gate;

__global__ void merge_block(volatile float *total, const float *part) {
  if (threadIdx.x == 0) {
    while (atomicCAS(&gate, 0, 1) == 1);
    *total = *total + part[blockIdx.x];
    __threadfence();
    atomicExch(&gate, 0);
  }
}

__global__ void claim_slot(int *table, const int *keys, int size) {
  int slot = keys[threadIdx.x] % size;
  while (atomicCAS(&table[slot], -1, keys[threadIdx.x]) != -1) slot = (slot + 1) % size;
}
