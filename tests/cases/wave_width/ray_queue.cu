#include <cuda_runtime.h>
#include <stdint.h>

typedef uint32_t word_t;
typedef word_t LaneSet;

#ifdef __HIP__
#define VOTE(p) __ballot(p)
#else
#define VOTE(p) __ballot_sync(0xFFFFFFFF, p)
#endif

__global__ void countLiveRays(const float* throughput, int* live) {
    const bool alive = throughput[blockIdx.x * blockDim.x + threadIdx.x] > 1e-3f;
    const LaneSet survivors = VOTE(alive); // expect: warp/ballot-truncated
    if (threadIdx.x % warpSize == 0) atomicAdd(live, __popc(survivors)); // expect: warp/ballot-truncated
}

__global__ void countMaterials(const word_t* materialBits, int* used) {
    const word_t bits = materialBits[blockIdx.x * blockDim.x + threadIdx.x];
    atomicAdd(used, __popc(bits));
}
