#include <cuda_runtime.h>
#include <cfloat>

namespace loss {

struct Platform {
#if defined(__HIP_PLATFORM_AMD__)
  static constexpr int warp = 64;
#else
  static constexpr int warp = 32;
#endif
};

template <class F> __device__ float combine(float v, F f) {
  for (int m = Platform::warp / 2; m >= 1; m /= 2) v = f(v, __shfl_xor_sync(0xffffffff, v, m));
  return v;
}

template <int THREADS> __global__ void nll_kernel(const float* logits, const int* target, float* losses, int classes) {
  __shared__ float sums[THREADS / Platform::warp], peaks[THREADS / Platform::warp];
  const float* row = logits + (size_t)blockIdx.x * classes;
  float peak = -FLT_MAX, sum = 0.f;
  for (int c = threadIdx.x; c < classes; c += THREADS) peak = fmaxf(peak, row[c]);
  peak = combine(peak, [](float a, float b) { return fmaxf(a, b); });
  for (int c = threadIdx.x; c < classes; c += THREADS) sum += expf(row[c] - peak);
  sum = combine(sum, [](float a, float b) { return a + b; });
  if (threadIdx.x % Platform::warp == 0) {
    sums[threadIdx.x / Platform::warp] = sum;
    peaks[threadIdx.x / Platform::warp] = peak;
  }
  __syncthreads();
  if (threadIdx.x != 0) return;
  for (int w = 1; w < THREADS / Platform::warp; ++w) {
    const float top = fmaxf(peak, peaks[w]);
    sum = sum * expf(peak - top) + sums[w] * expf(peaks[w] - top);
    peak = top;
  }
  losses[blockIdx.x] = peak + logf(sum) - row[target[blockIdx.x]];
}

void cross_entropy(const float* logits, const int* target, float* losses, int batch, int classes) {
  if (classes <= 128) nll_kernel<64><<<batch, 64>>>(logits, target, losses, classes);
  else nll_kernel<256><<<batch, 256>>>(logits, target, losses, classes);
}

}  // namespace loss
