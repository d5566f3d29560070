#include <cuda_runtime.h>

__device__ unsigned mix(unsigned x) {
  x = (x ^ x >> 16) * 0x45d9f3bu;
  return x ^ x >> 15;
}

// The first edge whose cumulative weight is above the target.
__device__ int choose(const int* cumulative, int begin, int end, int target, int lane) {
  for (int base = begin; base < end; base += warpSize) {
    const int e = base + lane;
    const int found = __ffs(__ballot_sync(0xffffffff, e < end && cumulative[e] > target));
    if (found) return base + found - 1;
  }
  return end - 1;
}

__global__ void walk(const int* first, const int* neighbour, const int* cumulative, int steps, int* position) {
  int v = position[blockIdx.x];
  for (int s = 0; s < steps; s++) {
    const int begin = first[v], end = first[v + 1];
    const int target = mix(blockIdx.x * 977 + s + 1) % cumulative[end - 1];
    v = neighbour[choose(cumulative, begin, end, target, threadIdx.x)];
  }
  __syncwarp();
  if (threadIdx.x == 0) position[blockIdx.x] = v;
}

void random_walks(const int* first, const int* neighbour, const int* cumulative, int walkers, int steps, int* position) {
  cudaDeviceProp device;
  cudaGetDeviceProperties(&device, 0);
  walk<<<walkers, device.warpSize>>>(first, neighbour, cumulative, steps, position);
}
