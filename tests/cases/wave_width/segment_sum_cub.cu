#include <cub/cub.cuh>

constexpr int kThreads = 128;

__global__ void segment_sums(const float* in, float* out) {
  using Reduce = cub::WarpReduce<float>;
  __shared__ typename Reduce::TempStorage scratch[kThreads / 32];
  const int i = blockIdx.x * kThreads + threadIdx.x;
  const float total = Reduce(scratch[threadIdx.x / 32]).Sum(in[i]); // expect: warp/cross-group
  if (threadIdx.x % 32 == 0) out[i / 32] = total;
}

__global__ void block_sums(const float* in, float* out) {
  using Reduce = cub::BlockReduce<float, kThreads>;
  __shared__ typename Reduce::TempStorage scratch;
  const float total = Reduce(scratch).Sum(in[blockIdx.x * kThreads + threadIdx.x]);
  if (threadIdx.x == 0) out[blockIdx.x] = total;
}
