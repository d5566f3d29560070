#include <cuda_runtime.h>
#include <climits>

struct Range {
  int low, high;
};

template <class Op> __device__ int across_block(int v, int identity, Op op) {
  __shared__ int staged[32];
  const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  for (int d = 16; d > 0; d /= 2) v = op(v, __shfl_down_sync(0xffffffff, v, d));
  __syncthreads();
  if (lane == 0) staged[warp] = v;
  __syncthreads();
  v = threadIdx.x < blockDim.x / 32 ? staged[lane] : identity;
  if (warp == 0)
    for (int d = 16; d > 0; d /= 2) v = op(v, __shfl_down_sync(0xffffffff, v, d));
  return v;
}

__global__ void page_ranges(const int* column, int rows, int page, Range* zones) {
  int low = INT_MAX, high = INT_MIN;
  const int end = min(rows, (int)(blockIdx.x + 1) * page);
  for (int i = blockIdx.x * page + threadIdx.x; i < end; i += blockDim.x) {
    low = min(low, column[i]);
    high = max(high, column[i]);
  }
  low = across_block(low, INT_MAX, [](int a, int b) { return min(a, b); });
  high = across_block(high, INT_MIN, [](int a, int b) { return max(a, b); });
  if (threadIdx.x == 0) zones[blockIdx.x] = {low, high};
}

void build_zone_maps(const int* column, int rows, int page, Range* zones) {
  page_ranges<<<(rows + page - 1) / page, 128>>>(column, rows, page, zones);
}
