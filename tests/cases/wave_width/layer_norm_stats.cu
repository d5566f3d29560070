#include <cuda_runtime.h>

template <typename T>
__device__ __forceinline__ T lane_read(T v, int src, int width = warpSize) {
#ifdef USE_ROCM
  return __shfl(v, src, width); // expect: warp/cross-group
#else
  return __shfl_sync(0xffffffff, v, src, width);
#endif
}

__global__ void center_rows(float* x, int cols) {
  float* row = x + (size_t)(blockIdx.x * blockDim.y + threadIdx.y) * cols;
  float sum = 0.f;
  for (int c = threadIdx.x; c < cols; c += blockDim.x) sum += row[c];
  for (int s = 0; s < 5; ++s) sum += lane_read(sum, (threadIdx.x + (1 << s)) & 31); // expect: warp/cross-group
  const float mean = sum / cols;
  for (int c = threadIdx.x; c < cols; c += blockDim.x) row[c] -= mean;
}

__global__ void divide_by_first(float* x) {
  float* row = x + (size_t)(blockIdx.x * blockDim.y + threadIdx.y) * 32;
  const float v = row[threadIdx.x];
  row[threadIdx.x] = v / lane_read(v, 0, 32);
}

void normalize(float* x, float* y, int rows, int cols) {
  const dim3 block(32, 4);
  center_rows<<<rows / 4, block>>>(x, cols);
  divide_by_first<<<rows / 4, block>>>(y);
}
