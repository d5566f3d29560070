#include <cuda_fp16.h>

__global__ void scatter(__half *grad, const __half *update, const int *index, float *norm, unsigned *pixels)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    atomicAdd(&grad[index[i]], update[i]); // expect: arch/missing-overload
    atomicAdd(norm, __half2float(update[i]));
    atomicAdd_block(norm + 1 + blockIdx.x, 1.f); // expect: arch/missing-intrinsic
    pixels[i] = __vavgu4(pixels[i], 0x80808080u); // expect: arch/missing-intrinsic
    pixels[i] = __funnelshift_l(pixels[i], pixels[i], 8);
    __stcs(norm + 1024 + i, __fmul_rn(2.f, norm[0])); // expect: arch/missing-intrinsic
}
