#include <cuda_runtime.h>
#include <cstdint>

struct Neurons {
  float* voltage;
  const float* input;
  float leak, threshold;
  int count;
};

__global__ void integrate(Neurons n, int* fired, int* total) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  bool spike = false;
  if (i < n.count) {
    const float v = n.voltage[i] * n.leak + n.input[i];
    spike = v > n.threshold;
    n.voltage[i] = spike ? 0.f : v;
  }
  const uint64_t spikes = __ballot_sync(0xffffffff, spike);
  if (spikes == 0) return;
  const unsigned lane = threadIdx.x % warpSize;
  const int leader = __ffsll(spikes) - 1;
  int slot = lane == leader ? atomicAdd(total, __popcll(spikes)) : 0;
  slot = __shfl_sync(0xffffffff, slot, leader) + __popcll(spikes & ~(~uint64_t{0} << lane));
  if (spike) fired[slot] = i;
}

void step_neurons(Neurons n, int* fired, int* total) {
  cudaMemset(total, 0, sizeof(int));
  const int threads = 32 * (n.count < 256 ? 3 : 8);
  integrate<<<(n.count + threads - 1) / threads, threads>>>(n, fired, total);
}
