#include <cuda_runtime.h>

constexpr int kBlock = 128;

__device__ int step_of(char c) { return (c == '{' || c == '[') - (c == '}' || c == ']'); }

__device__ int warp_inclusive(int v) {
  const int lane = threadIdx.x & (warpSize - 1);
  for (int d = 1; d < warpSize; d *= 2) {
    const int left = __shfl_up_sync(0xffffffff, v, d);
    if (lane >= d) v += left;
  }
  return v;
}

__global__ void depth_kernel(const char* text, int length, int* depth) {
  __shared__ int sums[kBlock / 32];
  const int warp = threadIdx.x / 32;
  int carry = 0;
  for (int base = 0; base < length; base += kBlock) {
    const int i = base + threadIdx.x;
    int d = warp_inclusive(i < length ? step_of(text[blockIdx.x * length + i]) : 0);
    if (threadIdx.x % 32 == 31) sums[warp] = d;
    __syncthreads();
    for (int w = 0; w < kBlock / 32; w++) {
      if (w == warp) d += carry;
      carry += sums[w];
    }
    if (i < length) depth[blockIdx.x * length + i] = d;
    __syncthreads();
  }
}

void nesting_depth(const char* text, int documents, int length, int* depth) {
  depth_kernel<<<documents, kBlock>>>(text, length, depth);
}
