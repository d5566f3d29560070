#include <cuda_runtime.h>
#include <cstdint>

struct Dictionary {
  const uint32_t* words;
  int size;
};

__device__ int lookup(Dictionary d, uint32_t word, int lane) {
  for (int base = 0; base < d.size; base += 32) {
    const bool hit = base + lane < d.size && d.words[base + lane] == word;
    if (const unsigned found = __ballot_sync(0xffffffff, hit)) return base + __ffs(found) - 1;
  }
  return -1;
}

__global__ void encode_kernel(Dictionary d, const uint32_t* column, int rows, int* codes) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x & 31;
  const uint32_t mine = row < rows ? column[row] : 0;
  int code = -1;
  for (unsigned pending = __ballot_sync(0xffffffff, row < rows); pending; pending &= pending - 1) {
    const int owner = __ffs(pending) - 1;
    const int answer = lookup(d, __shfl_sync(0xffffffff, mine, owner), lane);
    if (lane == owner) code = answer;
  }
  if (row < rows) codes[row] = code;
}

void encode_column(Dictionary d, const uint32_t* column, int rows, int* codes) {
  encode_kernel<<<(rows + 63) / 64, 64>>>(d, column, rows, codes);
}
