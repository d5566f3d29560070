#include <cuda_runtime.h>
#include <cstdint>

constexpr int kStrip = 32;

__device__ bool pixel(const uint8_t* image, int width, int height, int x, int y) {
  return x < 0 || x >= width || y < 0 || y >= height || image[y * width + x];
}

__global__ void erode_kernel(const uint8_t* image, int width, int height, uint8_t* out) {
  const int lane = threadIdx.x, x0 = blockIdx.x * kStrip, y = blockIdx.y;
  uint32_t kept = 0xffffffffu;
  for (int row = y - 1; row <= y + 1; row++) {
    const uint32_t bits = __ballot_sync(0xffffffffu, pixel(image, width, height, x0 + lane, row));
    const uint32_t before = pixel(image, width, height, x0 - 1, row);
    const uint32_t after = pixel(image, width, height, x0 + kStrip, row);
    kept &= bits & (bits << 1 | before) & (bits >> 1 | after << 31);
  }
  if (x0 + lane < width) out[y * width + x0 + lane] = kept >> lane & 1;
}

static dim3 strips(int width, int height) { return dim3((width + kStrip - 1) / kStrip, height); }

cudaError_t erode3x3(const uint8_t* image, int width, int height, uint8_t* out, cudaStream_t stream) {
  if (width == 0 || height == 0) return cudaSuccess;
  const dim3 grid = strips(width, height);
  const dim3 block(kStrip);
  erode_kernel<<<grid, block, 0, stream>>>(image, width, height, out);
  return cudaGetLastError();
}
