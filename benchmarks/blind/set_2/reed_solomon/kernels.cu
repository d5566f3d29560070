#include <cuda_runtime.h>
#include <cstdint>

__device__ unsigned gf_multiply(unsigned a, unsigned b) {
  unsigned product = 0;
  for (; b; b >>= 1, a = a << 1 ^ (a & 0x80 ? 0x11d : 0))
    if (b & 1) product ^= a;
  return product;
}

__device__ unsigned gf_power(unsigned base, int exponent) {
  unsigned result = 1;
  for (; exponent; exponent >>= 1, base = gf_multiply(base, base))
    if (exponent & 1) result = gf_multiply(result, base);
  return result;
}

// One warp evaluates the codeword at one root.
__global__ void syndrome_kernel(const uint8_t* words, int length, uint8_t* syndromes) {
  const int root = threadIdx.x / warpSize, lane = threadIdx.x % warpSize;
  const int roots = blockDim.x / warpSize;
  const unsigned point = gf_power(2, root);
  unsigned sum = 0;
  for (int i = lane; i < length; i += warpSize) sum ^= gf_multiply(words[blockIdx.x * length + i], gf_power(point, i));
  for (int m = warpSize / 2; m; m /= 2) sum ^= __shfl_xor_sync(0xffffffff, sum, m);
  if (lane == 0) syndromes[blockIdx.x * roots + root] = sum;
}

void syndromes_of(const uint8_t* words, int count, int length, int roots, uint8_t* syndromes) {
  syndrome_kernel<<<count, roots * 32>>>(words, length, syndromes);
}
