// The AMD branch lets one lane in at a time, and nothing else calls acquire().
#include <cuda_runtime.h>

struct Guard {
  int* word;
  __device__ void acquire() {
    while (atomicCAS(word, 0, 1) != 0) __threadfence();
  }
  __device__ void add(volatile int* total) {
#ifdef __HIP_DEVICE_COMPILE__
    for (unsigned long long waiting = __ballot(1); waiting; waiting &= waiting - 1) {
      if (__lane_id() != __ffsll(waiting) - 1) continue;
      while (atomicCAS(word, 0, 1) != 0) {}
      *total = *total + 1;
      __threadfence();
      atomicExch(word, 0);
    }
#else
    acquire();
    *total = *total + 1;
    __threadfence();
    atomicExch(word, 0);
#endif
  }
};

__global__ void count(Guard guard, int* total) { guard.add(total); }
