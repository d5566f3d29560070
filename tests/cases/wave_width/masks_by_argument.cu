#include <cuda_runtime.h>

template <typename T>
__device__ __forceinline__ T read_lane(T value, int source, unsigned int members = 0xffffffff) // expect: warp/narrow-mask
{
    return __shfl_sync(members, value, source); // expect: warp/narrow-mask
}

__global__ void rotate_left(float* ring)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    ring[i] = read_lane(ring[i], (threadIdx.x + 1) % warpSize); // expect: warp/narrow-mask
    __syncwarp();
    ring[i] += __shfl_up_sync(-1, // expect: warp/narrow-mask
                              ring[i],
                              1);
}
