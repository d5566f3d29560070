#include <cuda_runtime.h>

struct Viewport {
  float x0, y0, step;
  int width, height;
};

__device__ inline float2 iterate(float2 z, float2 c) { return make_float2(z.x * z.x - z.y * z.y + c.x, 2.f * z.x * z.y + c.y); }

__global__ void escape_kernel(Viewport view, int max_iter, int* counts) {
  const int px = blockIdx.x * blockDim.x + threadIdx.x;
  const int py = blockIdx.y * blockDim.y + threadIdx.y;
  const bool visible = px < view.width && py < view.height;
  const float2 c = make_float2(view.x0 + px * view.step, view.y0 + py * view.step);
  float2 z = c;
  bool done = !visible;
  int count = 0;
  for (int it = 0; it < max_iter; ++it) {
    if (!done) {
      z = iterate(z, c);
      ++count;
      done = z.x * z.x + z.y * z.y > 4.f;
    }
    if (__all_sync(0xffffffff, done)) break;
  }
  if (visible) counts[py * view.width + px] = count;
}

void render_escape_time(int* counts, int width, int height, int max_iter) {
  const Viewport view{-2.f, -1.f, 3.f / width, width, height};
  const dim3 block(32, 4);
  escape_kernel<<<dim3((width + 31) / 32, (height + 3) / 4), block>>>(view, max_iter, counts);
}
