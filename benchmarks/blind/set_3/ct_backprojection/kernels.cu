#include <cuda_runtime.h>

struct Geometry {
  int size, views, detectors;
  float pitch;
};

__global__ void backproject(Geometry g, const float* sinogram, const float2* direction, float* image) {
  const int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
  const int lane = (threadIdx.y * 16 + threadIdx.x) & 31;
  const float px = x - .5f * g.size, py = y - .5f * g.size;
  float acc = 0.f;
  for (int base = 0; base < g.views; base += 32) {
    const float2 held = base + lane < g.views ? direction[base + lane] : make_float2(0.f, 0.f);
    const int batch = min(32, g.views - base);
    for (int k = 0; k < batch; k++) {
      const float c = __shfl_sync(0xffffffff, held.x, k), s = __shfl_sync(0xffffffff, held.y, k);
      const float u = (px * c + py * s) / g.pitch + .5f * g.detectors;
      const int cell = (int)floorf(u);
      if (cell < 0 || cell + 1 >= g.detectors) continue;
      const float* row = sinogram + (base + k) * g.detectors;
      acc += row[cell] + (u - cell) * (row[cell + 1] - row[cell]);
    }
  }
  if (x < g.size && y < g.size) image[y * g.size + x] = acc / g.views;
}

void reconstruct(Geometry g, const float* sinogram, const float2* direction, float* image) {
  const dim3 grid((g.size + 15) / 16, (g.size + 7) / 8);
  backproject<<<grid, dim3(16, 8)>>>(g, sinogram, direction, image);
}
