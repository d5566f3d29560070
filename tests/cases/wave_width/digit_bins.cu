#include <cuda_runtime.h>

template <int N> struct Bins { int count[N]; }; // expect: warp/size-not-constant

__global__ void digitBins(const unsigned *keys, int *out)
{
    __shared__ int perLane[8][warpSize]; // expect: warp/size-not-constant
    const int lane = threadIdx.x % warpSize;
    perLane[threadIdx.x / warpSize][lane] = keys[threadIdx.x] & 31;
    Bins<warpSize> mine = {}; // expect: warp/size-not-constant
    __syncthreads();
    mine.count[perLane[0][lane]]++;
    out[threadIdx.x] = mine.count[lane];
}
