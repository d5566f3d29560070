#include <cuda_runtime.h>

constexpr int kCols = 32;
constexpr int kRows = 8;

__device__ __forceinline__ float fold_rows(float v) {
#pragma unroll
  for (int d = kRows / 2; d > 0; d /= 2) v += __shfl_down_sync(0xffffffff, v, d, kRows);
  return v;
}

__global__ void bias_grad_kernel(const float* __restrict__ dy, float* __restrict__ db, int batch, int features) {
  __shared__ float partial[kRows][kCols + 1];
  const int feature = blockIdx.x * kCols + threadIdx.x;
  float sum = 0.f;
  if (feature < features) {
    for (int b = threadIdx.y; b < batch; b += kRows) sum += dy[b * features + feature];
  }
  partial[threadIdx.y][threadIdx.x] = sum;
  __syncthreads();

  const int flat = threadIdx.y * kCols + threadIdx.x;
  const int column = flat / kRows, part = flat % kRows;
  sum = fold_rows(partial[part][column]);
  const int target = blockIdx.x * kCols + column;
  if (part == 0 && target < features) db[target] = sum;
}

void bias_gradient(const float* dy, float* db, int batch, int features, cudaStream_t stream) {
  const dim3 block(kCols, kRows);
  bias_grad_kernel<<<(features + kCols - 1) / kCols, block, 0, stream>>>(dy, db, batch, features);
}
