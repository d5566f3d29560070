#include <cuda_runtime.h>

#define WARP_SZ 32

struct Entry {
  int row;
  float value;
};

__device__ Entry segmented_scan(Entry e, int lane) {
  for (int d = 1; d < WARP_SZ; d <<= 1) {
    const int row = __shfl_up_sync(0xffffffff, e.row, d);
    const float value = __shfl_up_sync(0xffffffff, e.value, d);
    if (lane >= d && row == e.row) e.value += value;
  }
  return e;
}

// Entries are sorted by row.
__global__ void coo_spmv_kernel(const int* rows, const int* cols, const float* vals, const float* x, float* y, int nnz) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int lane = threadIdx.x & (WARP_SZ - 1);
  Entry e = i < nnz ? Entry{rows[i], vals[i] * x[cols[i]]} : Entry{-1, 0.f};
  e = segmented_scan(e, lane);
  const int next_row = __shfl_down_sync(0xffffffff, e.row, 1);
  const bool tail = lane == WARP_SZ - 1 || next_row != e.row;
  if (tail && e.row >= 0) atomicAdd(&y[e.row], e.value);
}

void coo_spmv(const int* rows, const int* cols, const float* vals, const float* x, float* y, int n_rows, int nnz) {
  cudaMemset(y, 0, n_rows * sizeof(float));
  coo_spmv_kernel<<<(nnz + 191) / 192, 192>>>(rows, cols, vals, x, y, nnz);
}
