#include <cuda_runtime.h>

struct IsStrong {
  __device__ bool operator()(char base) const { return base == 'G' || base == 'C'; }
};

template <class Predicate>
__global__ void window_fraction(const char* sequence, int windows, int size, Predicate test, float* fraction) {
  const int warps_per_block = blockDim.x / warpSize;
  const int window = blockIdx.x * warps_per_block + threadIdx.x / warpSize;
  const int lane = threadIdx.x % warpSize;
  if (window >= windows) return;
  int hits = 0;
  for (int base = 0; base < size; base += warpSize) {
    const int i = base + lane;
    hits += __popcll(__ballot_sync(0xffffffff, i < size && test(sequence[window * size + i])));
  }
  if (lane == 0) fraction[window] = (float)hits / size;
}

struct Launch {
  int blocks, threads;
};

static Launch one_warp_each(int items, int threads) {
  const int per_block = threads >> 5;
  return {(items + per_block - 1) / per_block, threads};
}

void gc_content(const char* sequence, int windows, int size, float* fraction) {
  const Launch shape = one_warp_each(windows, 128);
  window_fraction<<<shape.blocks, shape.threads>>>(sequence, windows, size, IsStrong{}, fraction);
}
