#include <cuda_runtime.h>
#include <cstdint>

__device__ inline void publish(uint32_t* flag, uint32_t value) {
  asm volatile("st.release.sys.global.u32 [%0], %1;" ::"l"(flag), "r"(value) : "memory"); // expect: ptx/inline-assembly
}

__device__ inline uint32_t observe(const uint32_t* flag) {
  uint32_t value;
  asm volatile("ld.acquire.sys.global.u32 %0, [%1];" : "=r"(value) : "l"(flag) : "memory"); // expect: ptx/inline-assembly
  return value;
}

__global__ void handshake(uint32_t* mine, const uint32_t* theirs, uint32_t epoch) {
  __threadfence_system();
  if (threadIdx.x == 0) {
    publish(mine, epoch);
    while (observe(theirs) < epoch) __nanosleep(64); // expect: arch/missing-intrinsic
  }
  __syncthreads();
}
