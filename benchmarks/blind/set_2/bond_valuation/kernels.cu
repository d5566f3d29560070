#include <cuda_runtime.h>

constexpr int kBlock = 64;

struct Discounting {
  float rate;
  __device__ float operator()(float cash, int period) const { return cash * expf(-rate * (period + 1)); }
};

__device__ float fold_in_shared(float* lane_values, int lane, float v) {
  for (int reach = 16; reach > 0; reach >>= 1) {
    lane_values[lane] = v;
    __syncwarp();
    if (lane < reach) v += lane_values[lane + reach];
    __syncwarp();
  }
  return v;
}

__global__ void present_value(const float* flows, int bonds, int periods, Discounting discount, float* value) {
  __shared__ float scratch[kBlock];
  const int lane = threadIdx.x & 31;
  const int bond = (blockIdx.x * kBlock + threadIdx.x) >> 5;
  float sum = 0.f;
  if (bond < bonds)
    for (int p = lane; p < periods; p += 32) sum += discount(flows[bond * periods + p], p);
  sum = fold_in_shared(scratch + (threadIdx.x - lane), lane, sum);
  if (bond < bonds && lane == 0) value[bond] = sum;
}

void value_bonds(const float* flows, int bonds, int periods, float rate, float* value) {
  present_value<<<(bonds * 32 + kBlock - 1) / kBlock, kBlock>>>(flows, bonds, periods, Discounting{rate}, value);
}
