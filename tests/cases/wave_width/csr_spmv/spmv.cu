#include "spmv_kernel.cuh"

namespace {
constexpr int kThreads = 256;
int ceil_div(int a, int b) { return (a + b - 1) / b; }
}

void spmv(int rows, const int* ptr, const int* col, const float* val, const float* x, float* y, cudaStream_t s) {
  cudaMemsetAsync(y, 0, rows * sizeof(float), s);
  spmv_vector<<<ceil_div(rows, kThreads / 32), kThreads, 0, s>>>(rows, ptr, col, val, x, y); // expect: warp/launch-mismatch
}

void spmv_small(int rows, const int* ptr, const int* col, const float* val, const float* x, float* y) {
  spmv_vector<<<rows, 32>>>(rows, ptr, col, val, x, y); // expect: warp/launch-mismatch
}
