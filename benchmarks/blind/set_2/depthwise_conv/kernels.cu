#include <cuda_runtime.h>

constexpr int kTaps = 4;
constexpr int kSpan = 32;
__constant__ float c_taps[16][kTaps];

template <int Back> __device__ float earlier(float mine, const float* row, int t, int length) {
  const float passed = __shfl_up_sync(0xffffffffu, mine, Back);
  if (threadIdx.x % kSpan >= Back) return passed;
  return t >= Back && t - Back < length ? row[t - Back] : 0.f;
}

__global__ void conv_kernel(const float* x, int length, float* y) {
  const int channel = blockIdx.y;
  const int t = blockIdx.x * blockDim.x + threadIdx.x;
  const float* row = x + channel * length;
  const float* w = c_taps[channel];
  const float v = t < length ? row[t] : 0.f;
  float acc = w[0] * v;
  acc += w[1] * earlier<1>(v, row, t, length);
  acc += w[2] * earlier<2>(v, row, t, length);
  acc += w[3] * earlier<3>(v, row, t, length);
  if (t < length) y[channel * length + t] = acc / (1.f + __expf(-acc));
}

void depthwise_conv_silu(const float* x, const float* host_taps, int channels, int length, float* y) {
  cudaMemcpyToSymbol(c_taps, host_taps, channels * kTaps * sizeof(float));
  dim3 grid((length + 4 * kSpan - 1) / (4 * kSpan), channels);
  conv_kernel<<<grid, 4 * kSpan>>>(x, length, y);
}
