#include <cuda_runtime.h>
#include <cstdint>

struct Moments {
  int mass, x, y;
};

__device__ int flat_thread() { return threadIdx.y * blockDim.x + threadIdx.x; }

__device__ void add_from_warp(int* target, int v) {
  int reach = warpSize;
  while (reach >>= 1) v += __shfl_down_sync(0xffffffff, v, reach);
  if (flat_thread() % warpSize == 0) atomicAdd(target, v);
}

__global__ void moments_kernel(const uint8_t* image, int width, int height, Moments* out) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  const int value = x < width && y < height ? image[y * width + x] : 0;
  add_from_warp(&out->mass, value);
  add_from_warp(&out->x, value * x);
  add_from_warp(&out->y, value * y);
}

void raw_moments(const uint8_t* image, int width, int height, Moments* out) {
  cudaMemset(out, 0, sizeof(Moments));
  const dim3 block(32, 6);
  const dim3 grid((width + 31) / 32, (height + 5) / 6);
  moments_kernel<<<grid, block>>>(image, width, height, out);
}
