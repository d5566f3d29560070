#include <cuda_runtime.h>
#include <cstdint>

constexpr int kGroup = 32;
constexpr int kGroupBytes = kGroup * 5;

__device__ int encoded_size(uint32_t v) { return (38 - __clz(v | 1)) / 7; }

__device__ int exclusive_offset(int size) {
  int end = size;
  for (int d = 1; d < kGroup; d <<= 1) {
    const int before = __shfl_up_sync(0xffffffff, end, d, kGroup);
    end += threadIdx.x % kGroup >= d ? before : 0;
  }
  return end - size;
}

// Every group of values is written to a slot of its own.
__global__ void encode(const uint32_t* values, int n, uint8_t* slots, int* used) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x, group = i / kGroup;
  uint32_t v = i < n ? values[i] : 0;
  const int size = i < n ? encoded_size(v) : 0;
  const int offset = exclusive_offset(size);
  uint8_t* to = slots + group * kGroupBytes + offset;
  for (int k = 0; k < size; k++, v >>= 7) to[k] = (v & 0x7f) | (k + 1 < size ? 0x80 : 0);
  if (group * kGroup < n && threadIdx.x % warpSize == warpSize - 1) used[group] = offset + size;
}

void varint_encode(const uint32_t* values, int n, uint8_t* slots, int* used) {
  encode<<<(n + 127) / 128, 128>>>(values, n, slots, used);
}
