#include <cuda_runtime.h>

struct Poly6 {
  float radius2;
  __device__ float operator()(float r2) const {
    const float gap = fmaxf(radius2 - r2, 0.f);
    return gap * gap * gap;
  }
};

template <class Kernel>
__global__ void density_kernel(const float* x, const int* first, const int* near, int n, int team, Kernel w, float* rho) {
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  const int p = thread / team, member = thread & (team - 1);
  float sum = 0.f;
  if (p < n)
    for (int k = first[p] + member; k < first[p + 1]; k += team) {
      const float d = x[p] - x[near[k]];
      sum += w(d * d);
    }
  for (int d = team / 2; d; d /= 2) sum += __shfl_down_sync(0xffffffff, sum, d, team);
  if (p < n && member == 0) rho[p] = sum;
}

void sph_density(const float* x, const int* first, const int* near, int n, int typical, float radius, float* rho) {
  int team = 1;
  while (team < 32 && team * 2 <= typical) team *= 2;
  const Poly6 w{radius * radius};
  density_kernel<<<(n * team + 127) / 128, 128>>>(x, first, near, n, team, w, rho);
}
