#include <cuda_fp16.h>
#include <cstdint>

template <int Lut>
__device__ __forceinline__ uint32_t logic3(uint32_t a, uint32_t b, uint32_t c) {
  uint32_t r;
  asm("lop3.b32 %0, %1, %2, %3, %4;" : "=r"(r) : "r"(a), "r"(b), "r"(c), "n"(Lut)); // expect: ptx/inline-assembly
  return r;
}

__global__ void unpack_weights(const uint32_t* packed, uint32_t* out, uint32_t scale2) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  uint32_t h = logic3<0xea>(packed[i], 0x000f000f, 0x64006400);
  asm volatile("sub.f16x2 %0, %1, %2;" : "=r"(h) : "r"(h), "r"(0x64086408)); // expect: ptx/inline-assembly
  asm volatile("mul.rn.f16x2 %0, %1, %2;" : "=r"(h) : "r"(h), "r"(scale2)); // expect: ptx/inline-assembly
  uint32_t zero;
  asm("bfe.u32 %0, %1, 28, 4;" : "=r"(zero) : "r"(packed[i])); // expect: ptx/inline-assembly
  out[2 * i] = h;
  out[2 * i + 1] = zero;
}
