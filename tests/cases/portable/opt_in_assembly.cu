#include <cuda_runtime.h>

__device__ inline int load_entry(const int* p) {
#ifdef BYPASS_L1
  int v;
  asm volatile("ld.global.cg.s32 %0, [%1];" : "=r"(v) : "l"(p));
  return v;
#else
  return *p;
#endif
}

__global__ void gather(const int* table, const int* keys, int* out) { out[threadIdx.x] = load_entry(table + keys[threadIdx.x]); }
