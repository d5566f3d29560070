#include <cuda_runtime.h>

static __device__ float fold(float p, int span = 32) { // expect: warp/mixed-width
    for (int h = span / 2; h >= 1; h /= 2) // expect: warp/mixed-width
        p += __shfl_down_sync(__activemask(), p, h, span); // expect: warp/mixed-width
    return p;
}

__global__ void band_power(const float2 *bins, float *power) {
    float2 z = bins[blockIdx.x * blockDim.x + threadIdx.x];
    float p = fold(z.x * z.x + z.y * z.y); // expect: warp/mixed-width
    if (threadIdx.x % warpSize == 0)
        atomicAdd(power + blockIdx.x, p);
}

__global__ void band_magnitude(const float2 *bins, float *magnitude) {
    float2 z = bins[blockIdx.x * blockDim.x + threadIdx.x];
    float p = fold(hypotf(z.x, z.y), warpSize);
    if (threadIdx.x % warpSize == 0)
        atomicAdd(magnitude + blockIdx.x, p);
}
