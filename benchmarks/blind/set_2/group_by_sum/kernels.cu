#include <cuda_runtime.h>

struct Aggregates {
  int* sum;
  int* count;
};

__device__ void accumulate(Aggregates out, int key, int value) {
  const int lane = threadIdx.x % warpSize;
  const unsigned same = __match_any_sync(0xffffffff, key);
  int total = 0;
  for (int source = 0; source < warpSize; source++) {
    const int v = __shfl_sync(0xffffffff, value, source);
    if (same >> source & 1) total += v;
  }
  if (key >= 0 && lane == __ffs(same) - 1) {
    atomicAdd(out.sum + key, total);
    atomicAdd(out.count + key, __popc(same));
  }
}

__global__ void group_kernel(const int* keys, const int* values, int rows, Aggregates out) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  const bool live = row < rows;
  accumulate(out, live ? keys[row] : -1, live ? values[row] : 0);
}

void group_by_sum(const int* keys, const int* values, int rows, Aggregates out) {
  group_kernel<<<(rows + 127) / 128, 128>>>(keys, values, rows, out);
}
