#include <cuda_runtime.h>
#include <cstdint>

constexpr uint32_t kModulus = 65521;
constexpr int kThreads = 128;

// The first warp finishes the sum of a block's values in shared memory.
__device__ uint32_t block_total(uint32_t v, uint32_t* buffer) {
  const int t = threadIdx.x;
  buffer[t] = v;
  __syncthreads();
  for (int s = kThreads / 2; s >= 32; s >>= 1) {
    if (t < s) buffer[t] += buffer[t + s];
    __syncthreads();
  }
  if (t < 32) {
    v = buffer[t];
    for (int d = 16; d > 0; d >>= 1) v += __shfl_down_sync(0xffffffff, v, d);
  }
  return v;
}

__global__ void adler_kernel(const uint8_t* data, int length, uint32_t* sums) {
  __shared__ uint32_t low[kThreads], high[kThreads];
  const uint8_t* record = data + (size_t)blockIdx.x * length;
  uint32_t a = 0, b = 0;
  for (int i = threadIdx.x; i < length; i += kThreads) {
    a = (a + record[i]) % kModulus;
    b = (b + (length - i) % kModulus * record[i]) % kModulus;
  }
  a = block_total(a, low);
  b = block_total(b, high);
  if (threadIdx.x == 0) sums[blockIdx.x] = (b + length) % kModulus << 16 | (a + 1) % kModulus;
}

void adler32_records(const uint8_t* data, int records, int length, uint32_t* sums) {
  adler_kernel<<<records, kThreads>>>(data, length, sums);
}
