#include <cuda_runtime.h>

struct Contract {
  float spot, strike, move;
  int fixings;
};

constexpr int kPathsPerBlock = 128;

__device__ float simulate(const Contract& c, unsigned state) {
  float price = c.spot, sum = 0.f;
  for (int t = 0; t < c.fixings; t++) {
    state = state * 747796405u + 2891336453u;
    price *= state >> 31 ? 1.f + c.move : 1.f - c.move;
    sum += price;
  }
  return fmaxf(sum / c.fixings - c.strike, 0.f);
}

__global__ void paths_kernel(Contract c, float* partial) {
  const unsigned path = blockIdx.x * blockDim.x + threadIdx.x;
  float payoff = simulate(c, path * 2654435761u);
  for (int d = warpSize / 2; d > 0; d >>= 1) payoff += __shfl_down_sync(0xffffffff, payoff, d);
  if (path % warpSize == 0) partial[path / warpSize] = payoff;
}

__global__ void mean_kernel(const float* partial, int count, float* price) {
  float sum = 0.f;
  for (int i = 0; i < count; i++) sum += partial[i] / warpSize;
  *price = sum / count;
}

void price_asian_call(Contract c, int blocks, float* partial, float* price) {
  paths_kernel<<<blocks, kPathsPerBlock>>>(c, partial);
  mean_kernel<<<1, 1>>>(partial, blocks * kPathsPerBlock / 32, price);
}
