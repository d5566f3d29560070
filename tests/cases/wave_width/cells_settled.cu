#include <hip/hip_runtime.h>
#include <limits.h>

__global__ void mark_settled(const float* change, int* settled, float eps) {
    const int cell = blockIdx.x * blockDim.x + threadIdx.x;
    const auto calm = __ballot(change[cell] < eps);
    if (cell % warpSize == 0)
        settled[cell / warpSize] = calm == UINT_MAX; // expect: warp/ballot-truncated
}

__global__ void mark_idle(const float* change, int* idle) {
    const int cell = blockIdx.x * blockDim.x + threadIdx.x;
    const unsigned long long busy = __ballot(change[cell] != 0);
    if (cell % warpSize == 0)
        idle[cell / warpSize] = busy == 0;
}
