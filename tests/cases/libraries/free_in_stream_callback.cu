// CUDA forbids this too but often lets it pass; HIP deadlocks.
#include <cuda_runtime.h>

static void retire(void* buffer) {
  cudaFree(buffer); // expect: library/call-in-callback
}

void free_when_done(void* buffer, cudaStream_t stream) { cudaLaunchHostFunc(stream, retire, buffer); }
