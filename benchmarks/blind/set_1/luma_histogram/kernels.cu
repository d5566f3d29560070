#include <cuda_runtime.h>

#define LOG2_WARP_SIZE 5
#define WARP_COUNT 6
#define BIN_COUNT 64
#define THREADBLOCK_SIZE (WARP_COUNT << LOG2_WARP_SIZE)

__device__ inline unsigned luma(const unsigned char* rgb) { return (77 * rgb[0] + 150 * rgb[1] + 29 * rgb[2]) >> 8; }

__global__ void partialHistograms(const unsigned char* rgb, int pixels, unsigned* partial) {
  __shared__ unsigned s_hist[WARP_COUNT * BIN_COUNT];
  unsigned* mine = s_hist + (threadIdx.x >> LOG2_WARP_SIZE) * BIN_COUNT;
  for (int b = threadIdx.x & 31; b < BIN_COUNT; b += 32) mine[b] = 0;
  __syncwarp();
  for (int p = blockIdx.x * blockDim.x + threadIdx.x; p < pixels; p += gridDim.x * blockDim.x)
    atomicAdd(mine + (luma(rgb + 3 * p) >> 2), 1u);
  __syncthreads();
  for (int b = threadIdx.x; b < BIN_COUNT; b += THREADBLOCK_SIZE) {
    unsigned sum = 0;
    for (int w = 0; w < WARP_COUNT; w++) sum += s_hist[w * BIN_COUNT + b];
    partial[blockIdx.x * BIN_COUNT + b] = sum;
  }
}

__global__ void mergeHistograms(const unsigned* partial, int count, unsigned* hist) {
  unsigned sum = 0;
  for (int i = threadIdx.x; i < count; i += 32) sum += partial[i * BIN_COUNT + blockIdx.x];
  sum = __reduce_add_sync(0xffffffff, sum);
  if (threadIdx.x == 0) hist[blockIdx.x] = sum;
}

void lumaHistogram(const unsigned char* rgb, int width, int height, unsigned* partial, int partials, unsigned* hist) {
  partialHistograms<<<partials, THREADBLOCK_SIZE>>>(rgb, width * height, partial);
  mergeHistograms<<<BIN_COUNT, 32>>>(partial, partials, hist);
}
