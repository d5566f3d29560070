#include <cuda_runtime.h>

#define FULL_WARP 0xffffffff

__device__ float running_total(float p) {
  for (int d = 1; d < 32; d <<= 1) {
    const float lower = __shfl_up_sync(FULL_WARP, p, d);
    if (threadIdx.x >= d) p += lower;
  }
  return p;
}

// For each row of sorted weights, how many leading tokens it takes to reach top_p.
__global__ void __launch_bounds__(32) cutoff_kernel(const float* weights, const float* top_p, int vocab, int* kept) {
  const float* row = weights + (size_t)blockIdx.x * vocab;
  const float target = top_p[blockIdx.x];
  float seen = 0.f;
  int answer = vocab;
  for (int base = 0; base < vocab; base += 32) {
    const int i = base + threadIdx.x;
    const float total = seen + running_total(i < vocab ? row[i] : 0.f);
    const unsigned reached = __ballot_sync(FULL_WARP, total >= target);
    if (reached) {
      answer = base + __ffs(reached);
      break;
    }
    seen = __shfl_sync(FULL_WARP, total, 31);
  }
  if (threadIdx.x == 0) kept[blockIdx.x] = answer;
}

void nucleus_cutoff(const float* weights, const float* top_p, int* kept, int batch, int vocab) {
  cutoff_kernel<<<batch, 32>>>(weights, top_p, vocab, kept);
}
