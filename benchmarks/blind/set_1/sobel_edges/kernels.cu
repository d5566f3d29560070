#include <cuda_runtime.h>
#include <cstdint>

#define BLOCK_W 32
#define BLOCK_H 4

__device__ inline int pixel(const uint8_t* img, int x, int y, int w, int h) {
  return img[min(max(y, 0), h - 1) * w + min(max(x, 0), w - 1)];
}

__global__ void sobelKernel(const uint8_t* src, uint8_t* dst, int w, int h) {
  const int x = blockIdx.x * BLOCK_W + threadIdx.x;
  const int y = blockIdx.y * BLOCK_H + threadIdx.y;
  int gx = 0, gy = 0;
#pragma unroll
  for (int dy = -1; dy <= 1; ++dy) {
    const int mid = pixel(src, x, y + dy, w, h);
    int west = __shfl_up_sync(0xffffffff, mid, 1);
    int east = __shfl_down_sync(0xffffffff, mid, 1);
    if (threadIdx.x == 0) west = pixel(src, x - 1, y + dy, w, h);
    if (threadIdx.x == BLOCK_W - 1) east = pixel(src, x + 1, y + dy, w, h);
    gx += (dy == 0 ? 2 : 1) * (east - west);
    gy += dy * (west + 2 * mid + east);
  }
  if (x < w && y < h) dst[y * w + x] = min((abs(gx) + abs(gy)) / 4, 255);
}

void sobel(const uint8_t* src, uint8_t* dst, int w, int h, cudaStream_t stream) {
  dim3 block(BLOCK_W, BLOCK_H);
  dim3 grid((w + BLOCK_W - 1) / BLOCK_W, (h + BLOCK_H - 1) / BLOCK_H);
  sobelKernel<<<grid, block, 0, stream>>>(src, dst, w, h);
}
