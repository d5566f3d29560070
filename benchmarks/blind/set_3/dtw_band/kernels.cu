#include <cuda_runtime.h>
#include <cfloat>

// Queries have at most 32 points.
__global__ void warp_distance(const float* query, int m, const float* series, int n, int count, float* distance) {
  const int s = blockIdx.x * blockDim.y + threadIdx.y, row = threadIdx.x;
  if (s >= count) return;
  const float q = row < m ? query[row] : 0.f;
  float left = FLT_MAX, diagonal = row == 0 ? 0.f : FLT_MAX;
  for (int wave = 0; wave < n + m - 1; wave++) {
    float above = __shfl_up_sync(0xffffffff, left, 1);
    if (row == 0) above = FLT_MAX;
    const int column = wave - row;
    if (column >= 0 && column < n) {
      left = fabsf(q - series[s * n + column]) + fminf(diagonal, fminf(left, above));
      diagonal = above;
    }
  }
  if (row == m - 1) distance[s] = left;
}

struct Matcher {
  const float* query;
  int points;

  bool distances(const float* series, int length, int count, float* out) const {
    if (points < 1 || points > 32) return false;
    warp_distance<<<(count + 3) / 4, dim3(32, 4)>>>(query, points, series, length, count, out);
    return true;
  }
};
