#include <cuda_runtime.h>
#include <cstdint>

__device__ char symbol(unsigned v) {
  if (v < 26) return 'A' + v;
  if (v < 52) return 'a' + v - 26;
  if (v < 62) return '0' + v - 52;
  return v == 62 ? '+' : '/';
}

// Each warp loads three bytes for every four of its lanes.
__global__ void encode_kernel(const uint8_t* in, int n, int symbols, char* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int lane = i % warpSize, bytes_per_warp = warpSize / 4 * 3;
  const int source = i / warpSize * bytes_per_warp + lane;
  const unsigned byte = lane < bytes_per_warp && source < n ? in[source] : 0;
  unsigned triple = 0;
  for (int k = 0; k < 3; k++) triple = triple << 8 | __shfl_sync(0xffffffff, byte, lane / 4 * 3 + k);
  if (i >= symbols) return;
  const bool padding = i * 6 >= n * 8;
  out[i] = padding ? '=' : symbol(triple >> (18 - 6 * (lane & 3)) & 63);
}

// Returns the number of characters written.
int base64_encode(const uint8_t* in, int n, char* out) {
  const int symbols = (n + 2) / 3 * 4;
  const int threads = 128;
  if (symbols > 0) encode_kernel<<<(symbols + threads - 1) / threads, threads>>>(in, n, symbols, out);
  return symbols;
}
