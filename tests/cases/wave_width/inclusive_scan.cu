#include <cuda_runtime.h>

#ifdef __HIPCC__
#define SHFL_UP(v, d) __shfl_up(v, d) // expect: warp/mixed-width
#define SHFL(v, src) __shfl(v, src) // expect: warp/mixed-width
#else
#define SHFL_UP(v, d) __shfl_up_sync(~0u, v, d)
#define SHFL(v, src) __shfl_sync(~0u, v, src)
#endif

__global__ void scan_degrees(const int* degree, int* prefix, int* totals) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int lane = threadIdx.x % warpSize;
  int v = degree[i];
  for (int d = 1; d < 32; d <<= 1) { int t = SHFL_UP(v, d); if (lane >= d) v += t; } // expect: warp/mixed-width
  prefix[i] = v;
  const int total = SHFL(v, 31); // expect: warp/mixed-width
  if (lane == 0) totals[i / warpSize] = total;
}

__global__ void scan_weights(const float* weight, float* prefix, float* totals) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int lane = threadIdx.x % warpSize;
  float v = weight[i];
  for (int d = 1; d < warpSize; d <<= 1) { float t = SHFL_UP(v, d); if (lane >= d) v += t; }
  prefix[i] = v;
  const float total = SHFL(v, warpSize - 1);
  if (lane == 0) totals[i / warpSize] = total;
}
