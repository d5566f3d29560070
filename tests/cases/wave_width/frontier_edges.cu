#include <cuda_runtime.h>

__global__ void expand(const int *frontier, const int *row, const int *col, int *depth, int level) {
  const unsigned gid = threadIdx.x + blockIdx.x * blockDim.x;
  const int v = frontier[gid / warpSize];
  const int me = gid & 0x1f; // expect: warp/mixed-width
  for (int e = row[v] + me; e < row[v + 1]; e += warpSize) // expect: warp/mixed-width
    atomicMin(&depth[col[e]], level);
}

__global__ void unpack565(const unsigned short *pixel, uchar3 *rgb) {
  const unsigned short p = pixel[threadIdx.x + blockIdx.x * blockDim.x];
  rgb[threadIdx.x + blockIdx.x * blockDim.x] = make_uchar3(p >> 11, (p >> 5) & 0x3f, p & 0x1f);
}
