#include <cuda_runtime.h>

__global__ void keep_positive(const int* in, int* out, int* count, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int lane = threadIdx.x & 31;
  const bool keep = i < n && in[i] > 0;
  const unsigned votes = __ballot_sync(0xffffffffu, keep); // expect: warp/ballot-truncated, warp/narrow-mask
  const int rank = __popc(votes & ((1u << lane) - 1u)); // expect: warp/ballot-truncated
  int base = 0;
  if (lane == 0) base = atomicAdd(count, __popc(votes)); // expect: warp/ballot-truncated
  base = __shfl_sync(0xffffffffu, base, 0); // expect: warp/cross-group, warp/narrow-mask
  if (keep) out[base + rank] = in[i];
}

__global__ void count_set_bits(const unsigned* words, int* totals, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) totals[i] = __popc(words[i]);
}
