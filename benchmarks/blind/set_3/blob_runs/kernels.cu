#include <cuda_runtime.h>
#include <cstdint>

#define TILE_W 32
#define TILE_H 4

__device__ inline int distance_to_run_start(unsigned pixels, int x) {
  return x == 0 ? 0 : __clz(~(pixels << (32 - x)));
}

__global__ void seed_labels(const uint8_t* image, int width, int height, int* labels) {
  const int x = blockIdx.x * TILE_W + threadIdx.x, y = blockIdx.y * TILE_H + threadIdx.y;
  const bool inside = x < width && y < height;
  const bool set = inside && image[y * width + x];
  const unsigned pixels = __ballot_sync(0xffffffff, set);
  if (inside) labels[y * width + x] = set ? y * width + x - distance_to_run_start(pixels, threadIdx.x) : -1;
}

__global__ void run_lengths(const int* labels, int n, int* length) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n && labels[i] >= 0) atomicAdd(&length[labels[i]], 1);
}

void label_runs(const uint8_t* image, int width, int height, int* labels, int* length) {
  const dim3 grid((width + TILE_W - 1) / TILE_W, (height + TILE_H - 1) / TILE_H);
  const int n = width * height;
  cudaMemset(length, 0, n * sizeof(int));
  seed_labels<<<grid, dim3(TILE_W, TILE_H)>>>(image, width, height, labels);
  run_lengths<<<(n + 255) / 256, 256>>>(labels, n, length);
}
