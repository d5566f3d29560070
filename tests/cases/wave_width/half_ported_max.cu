#include <hip/hip_runtime.h>

#define ALL 0xffffffff

__global__ void peak(const int *level, int *top)
{
    int v = level[blockIdx.x * blockDim.x + threadIdx.x];
    for (int step = warpSize / 2; step > 0; step /= 2)
        v = max(v, (int)__shfl_xor(ALL, v, step)); // expect: warp/mask-as-value
    if (threadIdx.x % warpSize == 0) atomicMax(top, v);
}

__global__ void trough(const int *level, int *bottom)
{
    int v = level[blockIdx.x * blockDim.x + threadIdx.x];
    for (int step = 8; step > 0; step /= 2)
        v = min(v, __shfl_xor(v, step, 16));
    if (threadIdx.x % 16 == 0) atomicMin(bottom, v);
}
