#include <cuda_runtime.h>

__device__ inline float sample(cudaTextureObject_t image, float u, float v) {
  return tex2D<float>(image, u + 0.5f, v + 0.5f); // expect: arch/texture
}

__global__ void warp_image(cudaTextureObject_t src, cudaSurfaceObject_t dst, const float2* flow, int width) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  const float2 warp_offset = flow[y * width + x];
  const float value = sample(src, x + warp_offset.x, y + warp_offset.y);
  surf2Dwrite(value, dst, x * (int)sizeof(float), y); // expect: arch/texture
}
