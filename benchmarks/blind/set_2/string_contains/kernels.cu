#include <cuda_runtime.h>

__constant__ char c_needle[64];

struct StringColumn {
  const char* chars;
  const int* offsets;
  int rows;
};

__device__ bool matches_at(const char* s, int length) {
  for (int k = 0; k < length; k++)
    if (s[k] != c_needle[k]) return false;
  return true;
}

__global__ void contains_kernel(StringColumn column, int length, bool* result) {
  constexpr int threads_per_row = 32;
  const int tid = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = tid / threads_per_row, lane = tid % threads_per_row;
  if (row >= column.rows) return;
  bool found = false;
  for (int i = column.offsets[row] + lane; !found && i + length <= column.offsets[row + 1]; i += threads_per_row)
    found = matches_at(column.chars + i, length);
  found = __any_sync(0xffffffff, found);
  if (lane == 0) result[row] = found;
}

void contains(StringColumn column, const char* needle, int length, bool* result) {
  cudaMemcpyToSymbol(c_needle, needle, length);
  contains_kernel<<<(column.rows + 7) / 8, 256>>>(column, length, result);
}
