#include <cuda_runtime.h>

struct Latch {
  int* word;
  __device__ void enter() {
#ifdef __CUDA_ARCH__ // expect: arch/code-compiled-out, arch/spin-lock
    while (atomicCAS(word, 0, 1) != 0) {
    }
    __threadfence();
#endif
  }
  __device__ void leave() {
#ifdef __CUDA_ARCH__ // expect: arch/code-compiled-out
    __threadfence();
    atomicExch(word, 0);
#endif
  }
};

__global__ void append_all(int* word, volatile int* list) {
  Latch latch{word};
  latch.enter();
  list[0] = list[0] + 1;
  list[list[0]] = threadIdx.x;
  latch.leave();
}

void append(int* word, int* list) { append_all<<<1, 128>>>(word, list); }
