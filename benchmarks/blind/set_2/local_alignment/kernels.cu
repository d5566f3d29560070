#include <cuda_runtime.h>

struct Scoring {
  int match, mismatch, gap;
};

constexpr int kQuery = 32;

// Each thread owns one query base and follows the anti-diagonals.
__global__ void align(const char* queries, const char* target, int pairs, int length, Scoring s, int* scores) {
  const int pair = blockIdx.x * blockDim.y + threadIdx.y, row = threadIdx.x;
  if (pair >= pairs) return;
  const char base = queries[pair * kQuery + row];
  int cell = 0, diagonal = 0, best = 0;
  for (int step = 0; step < length + kQuery - 1; step++) {
    int above = __shfl_up_sync(0xffffffff, cell, 1);
    if (row == 0) above = 0;
    const int column = step - row;
    if (column >= 0 && column < length) {
      const int paired = diagonal + (base == target[column] ? s.match : s.mismatch);
      cell = max(max(paired, 0), max(above, cell) + s.gap);
      best = max(best, cell);
    }
    diagonal = above;
  }
  for (int d = kQuery / 2; d; d /= 2) best = max(best, __shfl_down_sync(0xffffffff, best, d));
  if (row == 0) scores[pair] = best;
}

void smith_waterman(const char* queries, const char* target, int pairs, int length, Scoring s, int* scores) {
  align<<<(pairs + 3) / 4, dim3(kQuery, 4)>>>(queries, target, pairs, length, s, scores);
}
