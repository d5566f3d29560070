#include <cuda_runtime.h>

static const int WARPS_PER_CTA = 24;

__global__ void saxpy(int n, float a, const float* x, float* y) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) y[i] += a * x[i];
}

void wide(int n, float a, const float* x, float* y) {
    cudaDeviceProp p;
    cudaGetDeviceProperties(&p, 0);
    saxpy<<<p.multiProcessorCount, WARPS_PER_CTA * p.warpSize>>>(n, a, x, y); // expect: warp/block-too-large
}

void narrow(int n, float a, const float* x, float* y) {
    cudaDeviceProp p;
    cudaGetDeviceProperties(&p, 0);
    saxpy<<<p.multiProcessorCount, 8 * p.warpSize>>>(n, a, x, y);
}
