#include <cuda_runtime.h>
#include "features.h"

__global__ void add_bias(float* y, const float* bias, int width)
{
#if HAVE_FAST_PATH // expect: arch/code-compiled-out
    y[blockIdx.x * width + threadIdx.x] += bias[threadIdx.x];
#else
    (void)y; (void)bias; (void)width;
#endif
}
