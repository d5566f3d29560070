#include <cuda_runtime.h>

struct Affine {
  float scale, shift;
  __device__ Affine after(Affine f) const { return {scale * f.scale, scale * f.shift + shift}; }
};

__global__ void returns_kernel(const float* reward, int steps, float gamma, float* returns) {
  __shared__ Affine totals[32];
  const int lane = threadIdx.x & 31, warp = threadIdx.x >> 5;
  const int t = steps - 1 - (int)threadIdx.x;
  Affine f{gamma, t >= 0 ? reward[blockIdx.x * steps + t] : 0.f};
  for (int d = 1; d < 32; d <<= 1) {
    const Affine g{__shfl_up_sync(0xffffffff, f.scale, d), __shfl_up_sync(0xffffffff, f.shift, d)};
    if (lane >= d) f = f.after(g);
  }
  if (lane == 31) totals[warp] = f;
  __syncthreads();
  for (int w = warp - 1; w >= 0; w--) f = f.after(totals[w]);
  if (t >= 0) returns[blockIdx.x * steps + t] = f.shift;
}

static int round_up(int n, int to) { return (n + to - 1) / to * to; }

// Episodes have at most 1024 steps.
bool discounted_returns(const float* reward, int episodes, int steps, float gamma, float* returns) {
  if (steps > 1024) return false;
  returns_kernel<<<episodes, round_up(steps, 32)>>>(reward, steps, gamma, returns);
  return true;
}
