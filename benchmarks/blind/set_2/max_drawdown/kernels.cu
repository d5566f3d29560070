#include <cuda_runtime.h>

#define WARP 32
#define SHFL(v, lane) __shfl_sync(0xffffffff, (v), (lane), WARP)
#define SHFL_UP(v, d) __shfl_up_sync(0xffffffff, (v), (d), WARP)

__device__ float running_max(float v) {
#pragma unroll
  for (int d = 1; d < WARP; d += d) v = fmaxf(v, SHFL_UP(v, d));
  return v;
}

__global__ void drawdown_kernel(const float* prices, int assets, int days, float* worst) {
  const int asset = (blockIdx.x * blockDim.x + threadIdx.x) / WARP;
  const int lane = threadIdx.x % WARP;
  if (asset >= assets) return;
  float peak = 0.f, loss = 0.f;
  for (int first = 0; first < days; first += WARP) {
    const float price = prices[asset * days + min(first + lane, days - 1)];
    const float high = fmaxf(peak, running_max(price));
    loss = fmaxf(loss, 1.f - price / high);
    peak = SHFL(high, WARP - 1);
  }
  loss = running_max(loss);
  if (lane == WARP - 1) worst[asset] = loss;
}

void max_drawdown(const float* prices, int assets, int days, float* worst) {
  drawdown_kernel<<<(assets + 5) / 6, 6 * WARP>>>(prices, assets, days, worst);
}
