#include <cuda_runtime.h>

template <int HEAD_DIM> struct Rotary {
  static constexpr int kHalf = HEAD_DIM / 2;
  float base;

  __device__ float angle(int position, int d) const { return position * __powf(base, -float(d % kHalf) / kHalf); }

  __device__ float apply(float v, int position, int d) const {
    const int lane = threadIdx.x % warpSize;
    const int partner = d < kHalf ? lane + kHalf : lane - kHalf;
    const float other = __shfl_sync(0xffffffff, v, partner);
    const float theta = angle(position, d);
    return v * __cosf(theta) + (d < kHalf ? -other : other) * __sinf(theta);
  }
};

template <int HEAD_DIM> __global__ void rope_kernel(float* x, const int* positions, int heads, int total, Rotary<HEAD_DIM> rotary) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const bool live = i < total;
  const int position = live ? positions[i / (heads * HEAD_DIM)] : 0;
  const float rotated = rotary.apply(live ? x[i] : 0.f, position, threadIdx.x % HEAD_DIM);
  if (live) x[i] = rotated;
}

bool apply_rope(float* x, const int* positions, int tokens, int heads, int head_dim) {
  const int total = tokens * heads * head_dim, blocks = (total + 255) / 256;
  switch (head_dim) {
    case 16: rope_kernel<16><<<blocks, 256>>>(x, positions, heads, total, Rotary<16>{10000.f}); return true;
    case 32: rope_kernel<32><<<blocks, 256>>>(x, positions, heads, total, Rotary<32>{10000.f}); return true;
    default: return false;
  }
}
