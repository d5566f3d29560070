#include <cuda_runtime.h>

#define SPECIAL(name, out) asm("mov.u32 %0, %%" #name ";" : "=r"(out)) // expect: ptx/inline-assembly

__device__ unsigned my_lane() {
#if defined(__HIP_PLATFORM_AMD__)
  return __lane_id();
#else
  unsigned id;
  asm("mov.u32 %0, %%laneid;" : "=r"(id));
  return id;
#endif
}

__global__ void where_am_i(uint2* out) {
  unsigned w;
  SPECIAL(warpid, w); // expect: ptx/inline-assembly
  out[threadIdx.x] = make_uint2(w, my_lane());
#if 0
  asm volatile("exit;");
#endif
}
