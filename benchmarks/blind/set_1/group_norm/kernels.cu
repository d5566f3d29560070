#include <cuda_runtime.h>
#include <cooperative_groups.h>

namespace cg = cooperative_groups;

template <class Tile> __device__ float tile_sum(const Tile& tile, float v) {
  for (int d = tile.size() / 2; d > 0; d /= 2) v += tile.shfl_xor(v, d);
  return v;
}

__device__ float block_sum(const cg::thread_block& block, float v, float* scratch) {
  auto warp = cg::tiled_partition<32>(block);
  v = tile_sum(warp, v);
  block.sync();
  if (warp.thread_rank() == 0) scratch[threadIdx.x / 32] = v;
  block.sync();
  return tile_sum(warp, warp.thread_rank() < blockDim.x / 32 ? scratch[warp.thread_rank()] : 0.f);
}

__global__ void group_norm_kernel(float* x, int group_size, float eps) {
  extern __shared__ float scratch[];
  cg::thread_block block = cg::this_thread_block();
  x += (size_t)blockIdx.x * group_size;
  float sum = 0.f, spread = 0.f;
  for (int i = threadIdx.x; i < group_size; i += blockDim.x) sum += x[i];
  const float mean = block_sum(block, sum, scratch) / group_size;
  for (int i = threadIdx.x; i < group_size; i += blockDim.x) spread += (x[i] - mean) * (x[i] - mean);
  const float inv = rsqrtf(block_sum(block, spread, scratch) / group_size + eps);
  for (int i = threadIdx.x; i < group_size; i += blockDim.x) x[i] = (x[i] - mean) * inv;
}

void group_norm(float* x, int channels, int pixels, int groups) {
  const int group_size = channels / groups * pixels;
  const int threads = group_size < 256 ? 96 : 256;
  group_norm_kernel<<<groups, threads, threads / 32 * sizeof(float)>>>(x, group_size, 1e-5f);
}
