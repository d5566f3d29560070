#include <cuda_runtime.h>
#include <cfloat>

#ifdef USE_ROCM
#define ALL_LANES 0xffffffffffffffffull
#else
#define ALL_LANES 0xffffffffu
#endif

constexpr int kFirstStep = 16; // expect: warp/mixed-width

__global__ void row_softmax(float* x, int cols) {
  const int lane = threadIdx.x % warpSize;
  const int row = (blockIdx.x * blockDim.x + threadIdx.x) / warpSize;
  float* p = x + (size_t)row * cols;
  float top = -FLT_MAX;
  for (int c = lane; c < cols; c += warpSize) top = fmaxf(top, p[c]);
  for (int d = kFirstStep; d > 0; d /= 2) top = fmaxf(top, __shfl_xor_sync(ALL_LANES, top, d)); // expect: warp/mixed-width
  float total = 0.f;
  for (int c = lane; c < cols; c += warpSize) total += __expf(p[c] - top);
  for (int d = kFirstStep; d > 0; d /= 2) total += __shfl_xor_sync(ALL_LANES, total, d); // expect: warp/mixed-width
  for (int c = lane; c < cols; c += warpSize) p[c] = __expf(p[c] - top) / total;
}
