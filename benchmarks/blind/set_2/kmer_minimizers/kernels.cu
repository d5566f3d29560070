#include <cuda_runtime.h>
#include <cstdint>

constexpr int kWindow = 8;
constexpr int kOutputsPerWarp = 32 - kWindow + 1;

__device__ uint32_t kmer_hash(const uint8_t* bases, int k) {
  uint32_t code = 0;
  for (int i = 0; i < k; i++) code = code << 2 | bases[i];
  code *= 0x9e3779b1u;
  return code ^ code >> 13;
}

__global__ void minimizer_kernel(const uint8_t* bases, int kmers, int k, uint32_t* minimizers) {
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  const int lane = thread & 31;
  const int position = (thread >> 5) * kOutputsPerWarp + lane;
  uint32_t h = position < kmers ? kmer_hash(bases + position, k) : 0xffffffffu;
#pragma unroll
  for (int d = 1; d < kWindow; d *= 2) h = min(h, __shfl_down_sync(0xffffffffu, h, d));
  if (lane < kOutputsPerWarp && position + kWindow <= kmers) minimizers[position] = h;
}

int window_minimizers(const uint8_t* bases, int length, int k, uint32_t* minimizers) {
  const int kmers = length - k + 1, windows = kmers - kWindow + 1;
  if (windows <= 0) return 0;
  const int warps = (windows + kOutputsPerWarp - 1) / kOutputsPerWarp;
  minimizer_kernel<<<(warps + 3) / 4, 128>>>(bases, kmers, k, minimizers);
  return windows;
}
