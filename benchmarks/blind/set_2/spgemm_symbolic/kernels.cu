#include <cuda_runtime.h>

#if defined(__HIP_PLATFORM_AMD__)
#define WAVE 64
#else
#define WAVE 32
#endif

constexpr int kRowsPerBlock = 4;

// Counts the entries of each row of A * B. The rows of B are bit sets.
__global__ void count_entries(const int* a_start, const int* a_column, const unsigned* b_bits, int rows,
                              int words, int* entries) {
  const int lane = threadIdx.x % WAVE;
  const int row = blockIdx.x * kRowsPerBlock + threadIdx.x / WAVE;
  if (row >= rows) return;
  int count = 0;
  for (int w = lane; w < words; w += WAVE) {
    unsigned present = 0;
    for (int k = a_start[row]; k < a_start[row + 1]; k++) present |= b_bits[a_column[k] * words + w];
    count += __popc(present);
  }
  for (int d = WAVE / 2; d; d /= 2) count += __shfl_xor_sync(0xffffffff, count, d);
  if (lane == 0) entries[row] = count;
}

void spgemm_row_sizes(const int* a_start, const int* a_column, const unsigned* b_bits, int rows, int words,
                      int* entries) {
  const int blocks = (rows + kRowsPerBlock - 1) / kRowsPerBlock;
  count_entries<<<blocks, 128>>>(a_start, a_column, b_bits, rows, words, entries);
}
