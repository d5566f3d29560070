#include <cuda_runtime.h>
#include <cfloat>

using Key = unsigned long long;

__device__ Key warp_max(Key k) {
  for (int d = warpSize / 2; d > 0; d /= 2) k = max(k, __shfl_down_sync(0xffffffff, k, d));
  return k;
}

__global__ void sample_kernel(const float* xy, int n, int wanted, float* nearest, int* chosen) {
  __shared__ Key partial[32];
  __shared__ int last;
  const int lane = threadIdx.x % warpSize, warp = threadIdx.x / warpSize;
  if (threadIdx.x == 0) last = chosen[0] = 0;
  for (int s = 1; s < wanted; s++) {
    __syncthreads();
    Key best = 0;
    for (int i = threadIdx.x; i < n; i += blockDim.x) {
      const float dx = xy[2 * i] - xy[2 * last], dy = xy[2 * i + 1] - xy[2 * last + 1];
      nearest[i] = fminf(s == 1 ? FLT_MAX : nearest[i], dx * dx + dy * dy);
      best = max(best, (Key)__float_as_uint(nearest[i]) << 32 | i);
    }
    best = warp_max(best);
    if (lane == 0) partial[warp] = best;
    __syncthreads();
    if (warp == 0) {
      best = warp_max(lane < blockDim.x / warpSize ? partial[lane] : 0);
      if (lane == 0) last = chosen[s] = (int)(best & 0xffffffffu);
    }
  }
}

void farthest_points(const float* xy, int n, int wanted, float* nearest, int* chosen) {
  sample_kernel<<<1, 256>>>(xy, n, wanted, nearest, chosen);
}
