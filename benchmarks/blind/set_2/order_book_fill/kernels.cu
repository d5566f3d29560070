#include <cuda_runtime.h>

constexpr int kLevels = 16;

struct Book {
  int price[kLevels];
  int size[kLevels];
};

// The 16 threads of a book are one half of a warp.
__device__ unsigned half_mask() { return 0xffffu << (threadIdx.x & 16); }

__global__ void sweep(const Book* books, const int* quantity, int n, int* cost) {
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  const int b = thread / kLevels, level = thread % kLevels;
  if (b >= n) return;
  const unsigned mask = half_mask();
  const int size = books[b].size[level];
  int through = size;
  for (int d = 1; d < kLevels; d *= 2) {
    const int better = __shfl_up_sync(mask, through, d, kLevels);
    if (level >= d) through += better;
  }
  const int filled = min(size, max(quantity[b] - (through - size), 0));
  const int emptied = __popc(__ballot_sync(mask, through <= quantity[b]));
  atomicAdd(cost + 2 * b, filled * books[b].price[level]);
  if (level == 0) cost[2 * b + 1] = emptied;
}

// Writes the cost and the number of emptied levels for each order.
void fill_market_orders(const Book* books, const int* quantity, int n, int* cost) {
  cudaMemset(cost, 0, 2 * n * sizeof(int));
  sweep<<<(n + 7) / 8, 8 * kLevels>>>(books, quantity, n, cost);
}
