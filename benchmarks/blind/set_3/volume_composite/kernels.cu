#include <cuda_runtime.h>

#if defined(__HIP_PLATFORM_AMD__)
#define WAVE 64
#else
#define WAVE 32
#endif

__device__ __forceinline__ float running_product(float v, int lane) {
#define STEP(d) { const float o = __shfl_up_sync(0xffffffff, v, d); if (lane >= d) v *= o; }
  STEP(1) STEP(2) STEP(4) STEP(8) STEP(16)
#undef STEP
  return v;
}

__global__ void composite(const float* density, const float* colour, int rays, int samples, float dt, float* pixel) {
  const int lane = threadIdx.x % WAVE, ray = blockIdx.x * (blockDim.x / WAVE) + threadIdx.x / WAVE;
  if (ray >= rays) return;
  float entering = 1.f, light = 0.f;
  for (int s0 = 0; s0 < samples; s0 += WAVE) {
    const bool live = s0 + lane < samples;
    const float pass = live ? __expf(-density[ray * samples + s0 + lane] * dt) : 1.f;
    const float after = entering * running_product(pass, lane);
    if (live) light += (after / pass - after) * colour[ray * samples + s0 + lane];
    entering = __shfl_sync(0xffffffff, after, WAVE - 1);
  }
  for (int d = WAVE / 2; d; d >>= 1) light += __shfl_xor_sync(0xffffffff, light, d);
  if (lane == 0) pixel[ray] = light;
}

void render_rays(const float* density, const float* colour, int rays, int samples, float dt, float* pixel) {
  composite<<<(rays + 3) / 4, 4 * WAVE>>>(density, colour, rays, samples, dt, pixel);
}
