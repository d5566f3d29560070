#include <cuda_runtime.h>

namespace norm_ops {

struct Moments {
  float sum, squares;
};

__device__ __forceinline__ Moments all_reduce(Moments m) {
  for (int step = warpSize >> 1; step > 0; step >>= 1) {
    m.sum += __shfl_xor_sync(0xffffffff, m.sum, step);
    m.squares += __shfl_xor_sync(0xffffffff, m.squares, step);
  }
  return m;
}

__global__ void layer_norm_kernel(const float* x, const float* gamma, float* y, int rows, int cols, float eps) {
  const int row = blockIdx.x * blockDim.y + threadIdx.y;
  if (row >= rows) return;
  x += (size_t)row * cols;
  y += (size_t)row * cols;
  Moments m{0.f, 0.f};
  for (int c = threadIdx.x; c < cols; c += blockDim.x) {
    m.sum += x[c];
    m.squares += x[c] * x[c];
  }
  m = all_reduce(m);
  const float mean = m.sum / cols;
  const float inv = rsqrtf(fmaxf(m.squares / cols - mean * mean, 0.f) + eps);
  for (int c = threadIdx.x; c < cols; c += blockDim.x) y[c] = (x[c] - mean) * inv * gamma[c];
}

void layer_norm(const float* x, const float* gamma, float* y, int rows, int cols, cudaStream_t stream) {
  const dim3 threads(32, 4);
  const dim3 blocks((rows + threads.y - 1) / threads.y);
  layer_norm_kernel<<<blocks, threads, 0, stream>>>(x, gamma, y, rows, cols, 1e-5f);
}

}  // namespace norm_ops
