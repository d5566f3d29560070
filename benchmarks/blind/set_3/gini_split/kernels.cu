#include <cuda_runtime.h>

__device__ int inclusive_count(int v) {
  const int lane = threadIdx.x % warpSize;
  for (int d = 1; d < warpSize; d <<= 1) {
    const int up = __shfl_up_sync(0xffffffff, v, d);
    if (lane >= d) v += up;
  }
  return v;
}

__device__ float impurity(int positives, int total) { return total ? 2.f * positives * (total - positives) / total : 0.f; }

__global__ void split_costs(const int* sorted_labels, int samples, float* cost) {
  __shared__ int totals[32];
  const int t = threadIdx.x, warp = t / warpSize, warps = (blockDim.x + warpSize - 1) / warpSize;
  int left = inclusive_count(t < samples ? sorted_labels[blockIdx.x * samples + t] : 0);
  if (t % warpSize == warpSize - 1) totals[warp] = left;
  __syncthreads();
  int all = 0;
  for (int w = 0; w < warps; w++) {
    if (w < warp) left += totals[w];
    all += totals[w];
  }
  if (t < samples) cost[blockIdx.x * samples + t] = impurity(left, t + 1) + impurity(all - left, samples - t - 1);
}

bool score_splits(const int* sorted_labels, int features, int samples, float* cost) {
  if (samples > 1024) return false;
  split_costs<<<features, (samples + 31) & ~31>>>(sorted_labels, samples, cost);
  return true;
}
