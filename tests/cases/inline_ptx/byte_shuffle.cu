#include <cuda_runtime.h>

static __device__ __forceinline__ unsigned swap_bytes(unsigned x)
{
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 200
    asm("prmt.b32 %0, %0, 0, 0x0123;" : "+r"(x));
    return x;
#else
    return x << 24 | (x & 0xff00) << 8 | (x >> 8 & 0xff00) | x >> 24;
#endif
}

static __device__ __forceinline__ unsigned rotl(unsigned x, unsigned n)
{
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 320
    asm("shf.l.wrap.b32 %0, %0, %0, %1;" : "+r"(x) : "r"(n)); // expect: ptx/inline-assembly
    return x;
#else
    return x << n | x >> (32 - n);
#endif
}

__global__ void mix(unsigned *w) { w[threadIdx.x] = rotl(swap_bytes(w[threadIdx.x]), 7); }
