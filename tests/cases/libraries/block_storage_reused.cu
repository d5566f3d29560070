#include <cub/cub.cuh>

__device__ float block_total(float v) {
  __shared__ cub::BlockReduce<float, 64>::TempStorage storage;
  return cub::BlockReduce<float, 64>(storage).Sum(v);
}

__global__ void moments(const float* x, float* out) {
  const float v = x[threadIdx.x];
  const float first = block_total(v);
  const float second = block_total(v * v); // expect: library/storage-reused
  if (threadIdx.x == 0) out[0] = second - first * first / 64;
}
