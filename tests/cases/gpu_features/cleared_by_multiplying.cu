// What was left in shared memory may be NaN, and NaN times zero is NaN.
#include <cuda_runtime.h>

__global__ void column_totals(const float* x, float* totals, int rows) {
  __shared__ float running[256];
  running[threadIdx.x] *= 0.0f; // expect: arch/shared-memory-unwritten
  for (int r = 0; r < rows; ++r) running[threadIdx.x] += x[r * 256 + threadIdx.x];
  totals[threadIdx.x] = running[threadIdx.x];
}
