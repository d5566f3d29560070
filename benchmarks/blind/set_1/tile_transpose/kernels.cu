#include <cuda_runtime.h>

constexpr int TILE = 32;
constexpr int THREADS = 256;

struct ThreadCoord {
  int lane, warp, warps;
};

__device__ inline ThreadCoord thread_coord() {
  return {int(threadIdx.x % warpSize), int(threadIdx.x / warpSize), THREADS / warpSize};
}

template <typename T> __global__ void transpose_kernel(const T* __restrict__ in, T* __restrict__ out, int rows, int cols) {
  __shared__ T tile[TILE][TILE + 1];
  const ThreadCoord me = thread_coord();
  const int r0 = blockIdx.y * TILE, c0 = blockIdx.x * TILE;
  for (int r = me.warp; r < TILE; r += me.warps) {
    if (r0 + r < rows && c0 + me.lane < cols) tile[r][me.lane] = in[(r0 + r) * cols + c0 + me.lane];
  }
  __syncthreads();
  for (int c = me.warp; c < TILE; c += me.warps) {
    if (c0 + c < cols && r0 + me.lane < rows) out[(c0 + c) * rows + r0 + me.lane] = tile[me.lane][c];
  }
}

template <typename T> void transpose(const T* in, T* out, int rows, int cols) {
  const dim3 grid((cols + TILE - 1) / TILE, (rows + TILE - 1) / TILE);
  transpose_kernel<T><<<grid, THREADS>>>(in, out, rows, cols);
}

template void transpose<float>(const float*, float*, int, int);
