#include <cuda_runtime.h>
#include <climits>

struct Ascending {
  __device__ bool operator()(int a, int b) const { return a < b; }
};

template <class Compare> __device__ int exchange(int key, int stride, bool keep_first, Compare before) {
  const int other = __shfl_xor_sync(0xffffffff, key, stride);
  return before(other, key) == keep_first ? other : key;
}

// Segments hold at most 32 keys.
template <class Compare> __global__ void sort_segments_kernel(int* keys, const int* begin, int segments, Compare before) {
  const int seg = blockIdx.x * blockDim.y + threadIdx.y;
  if (seg >= segments) return;
  const int lane = threadIdx.x;
  const int first = begin[seg], length = begin[seg + 1] - first;
  int key = lane < length ? keys[first + lane] : INT_MAX;
  for (int size = 2; size <= 32; size <<= 1) {
    const bool up = (lane & size) == 0;
    for (int stride = size >> 1; stride > 0; stride >>= 1) key = exchange(key, stride, ((lane & stride) == 0) == up, before);
  }
  if (lane < length) keys[first + lane] = key;
}

void sort_short_segments(int* keys, const int* begin, int segments) {
  dim3 block(32, 8);
  sort_segments_kernel<<<(segments + 7) / 8, block>>>(keys, begin, segments, Ascending{});
}
