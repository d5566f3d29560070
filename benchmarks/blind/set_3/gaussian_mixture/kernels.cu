#include <cuda_runtime.h>

struct Mixture {
  const float *mean, *precision, *log_weight;
  int components;
};

template <class F> __device__ float fold(float v, int width, F f) {
  for (int m = width >> 1; m; m >>= 1) v = f(v, __shfl_xor_sync(0xffffffff, v, m, width));
  return v;
}

__global__ void responsibilities(Mixture g, const float* x, int n, int width, float* out) {
  const int tid = blockIdx.x * blockDim.x + threadIdx.x;
  const int sample = tid / width, k = tid % width;
  const bool live = sample < n && k < g.components;
  float score = -1e30f;
  if (live) {
    const float d = x[sample] - g.mean[k];
    score = g.log_weight[k] + .5f * (logf(g.precision[k]) - g.precision[k] * d * d);
  }
  const float p = expf(score - fold(score, width, [](float a, float b) { return fmaxf(a, b); }));
  const float total = fold(p, width, [](float a, float b) { return a + b; });
  if (live) out[sample * g.components + k] = p / total;
}

bool expectation_step(Mixture g, const float* x, int n, float* out) {
  if (g.components > 32) return false;
  int width = 1;
  while (width < g.components) width *= 2;
  responsibilities<<<(n * width + 127) / 128, 128>>>(g, x, n, width, out);
  return true;
}
