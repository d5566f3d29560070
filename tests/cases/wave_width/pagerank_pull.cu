#include <cuda_runtime.h>

struct Schedule
{
    int threads = 512;
    int team = 32; // expect: warp/launch-mismatch
    int teams() const { return threads / team; } // expect: warp/launch-mismatch
};

__global__ void PullRanks(int nodes, const int *first, const int *from, const float *share, float *rank)
{
    int node = (blockDim.x * blockIdx.x + threadIdx.x) / warpSize;
    if (node >= nodes)
        return;
    for (int e = first[node] + threadIdx.x % warpSize; e < first[node + 1]; e += warpSize)
        atomicAdd(rank + node, 0.85f * share[from[e]]);
}

void Iterate(int nodes, const int *first, const int *from, const float *share, float *rank)
{
    Schedule plan;
    PullRanks<<<(nodes + plan.teams() - 1) / plan.teams(), plan.threads>>>(nodes, first, from, share, rank); // expect: warp/launch-mismatch
}
