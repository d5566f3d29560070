#include <cuda_runtime.h>

__global__ void sgemv_n(int n, const float *A, const float *x, float *y)
{
    int row = blockIdx.x * blockDim.y + threadIdx.y;
    float r = 0.f;
    for (int j = threadIdx.x; j < n; j += blockDim.x) r += A[row * n + j] * x[j];
    for (int k = warpSize >> 1; k > 0; k >>= 1) r += __shfl_down_sync(~0ull, r, k);
    if (threadIdx.x == 0) y[row] = r;
}

extern "C" void sgemv(int m, int n, const float *A, const float *x, float *y)
{
    dim3 threads;
    threads.x = 32; // expect: warp/launch-mismatch
    threads.y = 8;
    sgemv_n<<<m / 8, threads>>>(n, A, x, y); // expect: warp/launch-mismatch
}
