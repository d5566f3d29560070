#include <cuda_runtime.h>

template <int Dim>
__global__ void bsr_kernel(const int* row_start, const int* block_column, const float* blocks,
                           const float* x, int block_rows, float* y) {
  const int id = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = id / (Dim * Dim), r = id / Dim % Dim, c = id % Dim;
  float sum = 0.f;
  if (row < block_rows)
    for (int b = row_start[row]; b < row_start[row + 1]; b++)
      sum += blocks[(b * Dim + r) * Dim + c] * x[block_column[b] * Dim + c];
#pragma unroll
  for (int d = Dim / 2; d > 0; d >>= 1) sum += __shfl_down_sync(0xffffffff, sum, d);
  if (row < block_rows && c == 0) y[row * Dim + r] = sum;
}

#define BSR_CASE(D)                                                                                  \
  case D:                                                                                            \
    bsr_kernel<D><<<(rows * D * D + 127) / 128, 128>>>(row_start, block_column, blocks, x, rows, y); \
    return true

bool bsr_matvec(const int* row_start, const int* block_column, const float* blocks, const float* x,
                int rows, int dim, float* y) {
  switch (dim) {
    BSR_CASE(2);
    BSR_CASE(4);
    BSR_CASE(8);
    default:
      return false;
  }
}
