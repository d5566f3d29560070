#include <cuda_runtime.h>

__device__ __forceinline__ float load_if(const float* p, bool ok) {
  float v = 0.f;
  asm volatile( // expect: ptx/inline-assembly
      "{\n"
      "  .reg .pred p;\n"
      "  setp.ne.b32 p, %2, 0;\n"
      "  @p ld.global.nc.L2::128B.f32 %0, [%1];\n"
      "}\n"
      : "+f"(v)
      : "l"(p), "r"((int)ok));
  return v;
}

__global__ void pad(const float* in, float* out, int n) {
  out[threadIdx.x] = load_if(in + threadIdx.x, threadIdx.x < n);
  __asm__ __volatile__(R"ptx(membar.gl;)ptx" ::: "memory"); // expect: ptx/inline-assembly
}
