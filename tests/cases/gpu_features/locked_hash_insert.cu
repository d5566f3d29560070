#include <cuda_runtime.h>

struct Bucket { int lock; int size; int items[14]; };

__device__ void acquire(int* lock) {
  while (atomicCAS(lock, 0, 1) != 0) {} // expect: arch/spin-lock
  __threadfence();
}

__global__ void insert(Bucket* table, const int* keys, int buckets) {
  const int key = keys[blockIdx.x * blockDim.x + threadIdx.x];
  volatile Bucket& b = table[key % buckets];
  acquire(&table[key % buckets].lock);
  if (b.size < 14) { b.items[b.size] = key; b.size = b.size + 1; }
  __threadfence();
  atomicExch(&table[key % buckets].lock, 0);
}

__global__ void running_max(int* best, const float* values) {
  const float v = values[blockIdx.x * blockDim.x + threadIdx.x];
  int seen = *best, expected;
  do {
    expected = seen;
    seen = atomicCAS(best, expected, __float_as_int(fmaxf(v, __int_as_float(expected))));
  } while (seen != expected);
}
