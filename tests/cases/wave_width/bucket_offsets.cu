#include <cuda_runtime.h>
#include <cstdint>

#if defined(__HIP_PLATFORM_AMD__)
using lane_mask_t = uint64_t;
__device__ inline lane_mask_t vote(bool p) { return __ballot(p); }
#else
using lane_mask_t = uint32_t;
__device__ inline lane_mask_t vote(bool p) { return __ballot_sync(0xffffffffu, p); }
#endif

__global__ void bucket_offsets(const int* bucket, int* offset, int* first, int* size, int wanted) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int lane = threadIdx.x % warpSize;
  const lane_mask_t same = vote(bucket[i] == wanted);
  const lane_mask_t below = (1u << lane) - 1; // expect: warp/ballot-truncated
  offset[i] = __popcll(same & below);
  if (lane == 0) {
    size[i / warpSize] = __popc(same); // expect: warp/ballot-truncated
    first[i / warpSize] = __ffs(same) - 1; // expect: warp/ballot-truncated
  }
}

__global__ void bucket_sizes(const int* bucket, int* size, int wanted) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const lane_mask_t hits = vote(bucket[i] == wanted);
  if (threadIdx.x % warpSize == 0) atomicAdd(size, __popcll(hits));
}
