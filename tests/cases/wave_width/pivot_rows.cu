#include <cuda_runtime.h>

#if defined(USE_HIP) || defined(__HIPCC__)
typedef unsigned long long member_t;
#else
typedef unsigned member_t;
#endif
#define MEMBERS (~(member_t)0)

/* Rows of 32 entries, one entry per thread. */
__global__ void divide_by_pivot(float *rows)
{
    const int at = blockIdx.x * blockDim.x + threadIdx.x;
    const int row = at / 32, col = at % 32;
    const float x = rows[row * 32 + col];
    rows[row * 32 + col] = x / __shfl_sync(MEMBERS, x, row % 32); // expect: warp/cross-group
}

__global__ void subtract_last(float *rows)
{
    const int at = blockIdx.x * blockDim.x + threadIdx.x;
    const int row = at / 32, col = at % 32;
    const float x = rows[row * 32 + col];
    rows[row * 32 + col] = x - __shfl_sync(MEMBERS, x, 31, 32);
}
