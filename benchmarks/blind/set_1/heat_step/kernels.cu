#include <cuda_runtime.h>
#include <utility>

struct Neighbours {
  float left, right;
};

__device__ __forceinline__ float load_clamped(const float* u, int i, int n) { return u[max(0, min(i, n - 1))]; }

__device__ __forceinline__ Neighbours neighbours(const float* u, float centre, int i, int n) {
  const unsigned lane = threadIdx.x % warpSize;
  Neighbours nb;
  nb.left = __shfl_up_sync(0xffffffff, centre, 1);
  nb.right = __shfl_down_sync(0xffffffff, centre, 1);
  if (lane == 0) nb.left = load_clamped(u, i - 1, n);
  if (lane == 31) nb.right = load_clamped(u, i + 1, n);
  return nb;
}

__global__ void diffuse(const float* __restrict__ u, float* __restrict__ next, int n, float r) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float centre = load_clamped(u, i, n);
  const Neighbours nb = neighbours(u, centre, i, n);
  if (i < n) next[i] = centre + r * (nb.left - 2.f * centre + nb.right);
}

// Returns whichever buffer holds the last step.
float* advance_heat(float* u, float* scratch, int n, float r, int steps) {
  for (int s = 0; s < steps; ++s) {
    diffuse<<<(n + 127) / 128, 128>>>(u, scratch, n, r);
    std::swap(u, scratch);
  }
  return u;
}
