#include <cuda_runtime.h>
#include <cstdint>

constexpr int kDisparities = 32;
constexpr int kRadius = 2;

__device__ int window_cost(const uint8_t* left, const uint8_t* right, int width, int x, int d) {
  int cost = 0;
  for (int k = -kRadius; k <= kRadius; k++) {
    const int at = min(max(x + k, 0), width - 1);
    cost += abs(left[at] - right[max(at - d, 0)]);
  }
  return cost;
}

__global__ void match_kernel(const uint8_t* left, const uint8_t* right, int width, uint8_t* disparity) {
  const int x = blockIdx.x * blockDim.y + threadIdx.y, line = blockIdx.y * width;
  if (x >= width) return;
  const int d = threadIdx.x;
  int packed = window_cost(left + line, right + line, width, x, d) << 8 | d;
  for (int step = 1; step < warpSize; step <<= 1) packed = min(packed, __shfl_xor_sync(0xffffffff, packed, step));
  if (d == 0) disparity[line + x] = packed & 0xff;
}

void block_matching(const uint8_t* left, const uint8_t* right, int width, int height, uint8_t* disparity) {
  dim3 block;
  block.x = kDisparities;
  block.y = 4;
  match_kernel<<<dim3((width + block.y - 1) / block.y, height), block>>>(left, right, width, disparity);
}
