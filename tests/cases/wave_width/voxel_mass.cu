#include <cooperative_groups.h>

using namespace cooperative_groups;

__global__ void voxelMass(const float *density, float *mass)
{
    __shared__ float parts[32];
    thread_block cta = this_thread_block();
    thread_block_tile<32> tile = tiled_partition<32>(cta); // expect: warp/mixed-width

    float m = density[blockIdx.x * blockDim.x + cta.thread_rank()];
    for (int i = tile.size() / 2; i > 0; i /= 2) m += tile.shfl_down(m, i); // expect: warp/mixed-width
    if (tile.thread_rank() == 0) parts[cta.thread_rank() / warpSize] = m;
    cta.sync();

    if (cta.thread_rank() == 0) {
        float sum = 0;
        for (int i = 0; i < cta.size() / warpSize; i++) sum += parts[i];
        mass[blockIdx.x] = sum;
    }
}
