#include <cuda_runtime.h>
#include <cstdint>

struct Reads {
  const uint8_t* quality;
  int count, length;
};

__device__ int highest_lane(unsigned long long votes) { return 63 - __clzll(votes); }

// The length that is left once the poor tail is cut off.
__device__ int kept_length(const uint8_t* quality, int length, int floor) {
  const int lane = threadIdx.x & 31;
  for (int base = (length - 1) & ~31; base >= 0; base -= 32) {
    const int i = base + lane;
    const auto good = __ballot_sync(0xffffffff, i < length && quality[i] >= floor);
    if (good) return base + highest_lane(good) + 1;
  }
  return 0;
}

__global__ void trim_kernel(Reads reads, int floor, int* kept) {
  const int read = (blockIdx.x * blockDim.x + threadIdx.x) >> 5;
  if (read >= reads.count) return;
  const int length = kept_length(reads.quality + read * reads.length, reads.length, floor);
  if ((threadIdx.x & 31) == 0) kept[read] = length;
}

void trim_reads(Reads reads, int floor, int* kept) {
  trim_kernel<<<(reads.count + 1) / 2, 64>>>(reads, floor, kept);
}
