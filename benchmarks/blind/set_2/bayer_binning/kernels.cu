#include <cuda_runtime.h>
#include <cstdint>

struct Gains {
  float channel[4];
};

struct Rgb {
  float r, g, b;
};

// A warp covers two sensor lines, so a quad's samples are one lane and half a warp apart.
__global__ void bin_quads(const uint16_t* raw, int width, int height, Gains gains, Rgb* out) {
  const int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  const bool inside = x < width && y < height;
  const float own = inside ? raw[y * width + x] * gains.channel[(y & 1) * 2 + (x & 1)] : 0.f;
  const int next_line = warpSize / 2;
  const float green1 = __shfl_down_sync(0xffffffff, own, 1);
  const float green2 = __shfl_down_sync(0xffffffff, own, next_line);
  const float blue = __shfl_down_sync(0xffffffff, own, next_line + 1);
  if (inside && ((x | y) & 1) == 0) out[y / 2 * (width / 2) + x / 2] = {own, 0.5f * (green1 + green2), blue};
}

bool half_size_rgb(const uint16_t* raw, int width, int height, Gains gains, Rgb* out) {
  if (width % 2 || height % 2) return false;
  const dim3 block(16, 8);
  const dim3 grid((width + 15) / 16, (height + 7) / 8);
  bin_quads<<<grid, block>>>(raw, width, height, gains, out);
  return true;
}
