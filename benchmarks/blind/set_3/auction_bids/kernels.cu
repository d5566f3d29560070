#include <cuda_runtime.h>
#include <cfloat>

struct TopTwo {
  float best = -FLT_MAX, second = -FLT_MAX;
  int item = -1;
  __device__ void offer(float value, int index) {
    if (value > best || (value == best && index < item)) second = best, best = value, item = index;
    else second = fmaxf(second, value);
  }
  __device__ void absorb(int distance) {
    const float b = __shfl_xor_sync(0xffffffff, best, distance), s = __shfl_xor_sync(0xffffffff, second, distance);
    offer(b, __shfl_xor_sync(0xffffffff, item, distance));
    second = fmaxf(second, s);
  }
};

__global__ void bid(const float* benefit, const float* price, int items, float epsilon, int* choice, float* amount) {
  const int bidder = blockIdx.x;
  TopTwo top;
  for (int j = threadIdx.x; j < items; j += blockDim.x) top.offer(benefit[bidder * items + j] - price[j], j);
  for (int d = 1; d <= 16; d <<= 1) top.absorb(d);
  if (threadIdx.x == 0) {
    choice[bidder] = top.item;
    amount[bidder] = price[top.item] + top.best - top.second + epsilon;
  }
}

void place_bids(const float* benefit, const float* price, int bidders, int items, float epsilon, int* choice, float* amount) {
  cudaDeviceProp device;
  cudaGetDeviceProperties(&device, 0);
  bid<<<bidders, device.warpSize>>>(benefit, price, items, epsilon, choice, amount);
}
