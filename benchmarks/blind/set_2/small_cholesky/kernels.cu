#include <cuda_runtime.h>
#include <cooperative_groups.h>

namespace cg = cooperative_groups;

template <int N, class Tile> __device__ void factor(const Tile& tile, float (&row)[N]) {
  const int i = tile.thread_rank();
  for (int k = 0; k < N; k++) {
    const float pivot = sqrtf(tile.shfl(row[k], k));
    row[k] = i >= k ? row[k] / pivot : 0.f;
    for (int j = k + 1; j < N; j++) row[j] -= row[k] * tile.shfl(row[k], j);
  }
}

template <int N> __global__ void cholesky_kernel(float* matrices, int count) {
  auto tile = cg::tiled_partition<N>(cg::this_thread_block());
  const int m = blockIdx.x * tile.meta_group_size() + tile.meta_group_rank();
  if (m >= count) return;
  float* mine = matrices + (m * N + tile.thread_rank()) * N;
  float row[N];
  for (int j = 0; j < N; j++) row[j] = mine[j];
  factor<N>(tile, row);
  for (int j = 0; j < N; j++) mine[j] = row[j];
}

// Overwrites each matrix with its lower triangular factor.
void cholesky_8x8(float* matrices, int count) {
  constexpr int threads = 96, per_block = threads / 8;
  cholesky_kernel<8><<<(count + per_block - 1) / per_block, threads>>>(matrices, count);
}
