// Every warp operation, spelled in the ways that `wavescope fix` must follow. It prints what each thread got.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cstdio>
#include <cuda_runtime.h>

namespace cg = cooperative_groups;

#define FULL 0xffffffffu
#define LANE (threadIdx.x % warpSize)
constexpr int kResults = 24;

__device__ double sum(double value, int width = warpSize) {
  for (int step = width / 2; step; step /= 2) value += __shfl_down_sync(FULL, value, step, width);
  return value;
}

__global__ void operations(long long* results) {
  __shared__ int totals[32];
  long long* out = results + threadIdx.x * kResults;
  const int value = threadIdx.x * 37 % 11;
  *out++ = sum(value);
  *out++ = __shfl_sync(FULL, value, 37);
  *out++ = __shfl_sync(FULL, value, -1, 8);
  *out++ = __shfl_up_sync(FULL, 5000000000ll + value, 3);
  *out++ = __shfl_xor_sync(FULL, short(value), 17);
  *out++ = __ballot_sync(FULL, value & 1);
  *out++ = __clz(__ballot_sync(FULL, value == 3)) + 100 * __ffs(__brev(__ballot_sync(FULL, value == 4)));
  *out++ = __any_sync(FULL, threadIdx.x == 40) + 2 * __all_sync(FULL, threadIdx.x != 70);
  *out++ = __match_any_sync(FULL, value);
  int same;
  *out++ = __match_all_sync(FULL, threadIdx.x / 48, &same) + same;
  *out++ = __reduce_add_sync(FULL, value) + 1000 * __reduce_min_sync(FULL, value - int(threadIdx.x));
  *out++ = __reduce_max_sync(FULL, threadIdx.x) + 1000 * __reduce_xor_sync(FULL, value);
  *out++ = __reduce_and_sync(FULL, threadIdx.x) + 1000 * __reduce_or_sync(FULL, threadIdx.x);
  const unsigned some = __ballot_sync(FULL, value > 4);
  if (value > 4) {
    *out = __activemask() ^ __reduce_add_sync(some, value) ^ __shfl_sync(some, threadIdx.x, __ffs(some) - 1);
  }
  ++out;
  if (LANE == 0) totals[threadIdx.x / warpSize] = value;
  __syncwarp();
  __syncthreads();
  if (threadIdx.x < 32) *out = sum(LANE < blockDim.x / warpSize ? totals[LANE] : 0);
  ++out;
  *out++ = cg::reduce(cg::tiled_partition<32>(cg::this_thread_block()), value, cg::plus<int>());
  *out++ = __float_as_int(cg::reduce(cg::tiled_partition<8>(cg::this_thread_block()), 0.1f * value, cg::plus<float>()));
}

int main() {
  cudaDeviceProp properties;
  cudaGetDeviceProperties(&properties, 0);
  int width;
  cudaDeviceGetAttribute(&width, cudaDevAttrWarpSize, 0);
  const int threads = 2 * properties.warpSize + width;
  long long* results;
  cudaMallocManaged(&results, threads * kResults * sizeof *results);
  cudaMemset(results, 0, threads * kResults * sizeof *results);
  operations<<<1, threads>>>(results);
  cudaDeviceSynchronize();
  for (int i = 0; i < threads * kResults; ++i) printf("%lld\n", results[i]);
}
