#include <cuda_runtime.h>

struct Latch {
  unsigned* word;
  __device__ bool try_acquire() { return (atomicOr(word, 1u) & 1u) == 0; }
  __device__ void release() { atomicAnd(word, ~1u); }
};

__global__ void append(Latch latch, volatile int* length, int* items) {
  bool stored = false;
  while (!stored) { // expect: arch/spin-lock
    if (latch.try_acquire()) { // expect: arch/spin-lock
      items[*length] = threadIdx.x;
      *length = *length + 1;
      stored = true;
      __threadfence();
      latch.release();
    }
  }
}

void fill(Latch latch, int* length, int* items) { append<<<4, 256>>>(latch, length, items); }
