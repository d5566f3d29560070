#include <cuda_runtime.h>

struct CsrView {
  int rows;
  const int* row_ptr;
  const int* col;
  const float* val;
};

template <typename T> __host__ __device__ constexpr T ceil_div(T a, T b) { return (a + b - 1) / b; }

__device__ inline float reduce_row(float v) {
  for (int delta = warpSize / 2; delta > 0; delta >>= 1) v += __shfl_down_sync(0xffffffffu, v, delta);
  return v;
}

__global__ void spmv_kernel(CsrView a, const float* __restrict__ x, float* __restrict__ y, float alpha, float beta) {
  const int tid = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = tid / warpSize;
  const int lane = tid % warpSize;
  if (row >= a.rows) return;
  float dot = 0.f;
  for (int j = a.row_ptr[row] + lane; j < a.row_ptr[row + 1]; j += warpSize) dot += a.val[j] * __ldg(x + a.col[j]);
  dot = reduce_row(dot);
  if (lane == 0) y[row] = alpha * dot + beta * y[row];
}

void spmv(const CsrView& a, const float* x, float* y, float alpha, float beta) {
  if (a.rows == 0) return;
  constexpr int threads = 256;
  constexpr int rows_per_block = 8;
  spmv_kernel<<<ceil_div(a.rows, rows_per_block), threads>>>(a, x, y, alpha, beta);
}
