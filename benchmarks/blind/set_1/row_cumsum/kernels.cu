#include <cuda_runtime.h>

#define WARP 32
#define ALL_LANES 0xffffffffu

template <typename T> __device__ T inclusive_scan(T x, int lane) {
#pragma unroll
  for (int d = 1; d < WARP; d *= 2) {
    T below = __shfl_up_sync(ALL_LANES, x, d, WARP);
    if (lane >= d) x += below;
  }
  return x;
}

template <typename T> __global__ void cumsum_kernel(const T* in, T* out, int rows, int cols, bool exclusive) {
  const int lane = threadIdx.x % WARP;
  const int row = (blockIdx.x * blockDim.x + threadIdx.x) / WARP;
  if (row >= rows) return;
  T carry = 0;
  for (int c0 = 0; c0 < cols; c0 += WARP) {
    const int c = c0 + lane;
    const T x = c < cols ? in[row * cols + c] : T(0);
    const T running = carry + inclusive_scan(x, lane);
    if (c < cols) out[row * cols + c] = exclusive ? running - x : running;
    carry = __shfl_sync(ALL_LANES, running, WARP - 1);
  }
}

void cumsum_rows(const int* in, int* out, int rows, int cols, bool exclusive) {
  const int threads = 4 * WARP;
  cumsum_kernel<int><<<(rows + 3) / 4, threads>>>(in, out, rows, cols, exclusive);
}
