#include <cuda_runtime.h>

constexpr int BLOCK = 256;

__device__ int scan_warp(int v) {
  const int lane = threadIdx.x & 31;
  for (int d = 1; d < 32; d <<= 1) {
    const int up = __shfl_up_sync(0xffffffff, v, d);
    if (lane >= d) v += up;
  }
  return v;
}

__global__ void scan_tiles(const int* in, int* out, int* tile_sums, int n) {
  __shared__ int totals[BLOCK / 32];
  const int i = blockIdx.x * BLOCK + threadIdx.x, warp = threadIdx.x >> 5;
  int v = scan_warp(i < n ? in[i] : 0);
  if ((threadIdx.x & 31) == 31) totals[warp] = v;
  __syncthreads();
  if (warp == 0) {
    const int t = scan_warp(threadIdx.x < BLOCK / 32 ? totals[threadIdx.x] : 0);
    if (threadIdx.x < BLOCK / 32) totals[threadIdx.x] = t;
  }
  __syncthreads();
  if (warp > 0) v += totals[warp - 1];
  if (i < n) out[i] = v;
  if (threadIdx.x == BLOCK - 1) tile_sums[blockIdx.x] = v;
}

__global__ void add_offsets(int* out, const int* tile_sums, int n) {
  const int i = blockIdx.x * BLOCK + threadIdx.x;
  int offset = 0;
  for (unsigned b = 0; b < blockIdx.x; ++b) offset += tile_sums[b];
  if (i < n) out[i] += offset;
}

void inclusive_sum(const int* in, int* out, int* workspace, int n) {
  const int tiles = (n + BLOCK - 1) / BLOCK;
  scan_tiles<<<tiles, BLOCK>>>(in, out, workspace, n);
  if (tiles > 1) add_offsets<<<tiles, BLOCK>>>(out, workspace, n);
}
