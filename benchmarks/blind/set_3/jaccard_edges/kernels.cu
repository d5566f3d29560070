#include <cuda_runtime.h>

struct Graph {
  const int *row, *column;
  __device__ int degree(int v) const { return row[v + 1] - row[v]; }
  __device__ bool linked(int v, int w) const {
    int lo = row[v], hi = row[v + 1];
    while (lo < hi) {
      const int mid = (lo + hi) / 2;
      if (column[mid] < w) lo = mid + 1;
      else hi = mid;
    }
    return lo < row[v + 1] && column[lo] == w;
  }
};

__global__ void jaccard(Graph g, const int2* pairs, int n, float* score) {
  const int p = blockIdx.x * blockDim.y + threadIdx.y;
  if (p >= n) return;
  const int a = pairs[p].x, b = pairs[p].y;
  int common = 0;
  for (int e = g.row[a] + threadIdx.x; e < g.row[a + 1]; e += blockDim.x) common += g.linked(b, g.column[e]);
  common = __reduce_add_sync(0xffffffff, common);
  if (threadIdx.x == 0) score[p] = float(common) / (g.degree(a) + g.degree(b) - common);
}

void link_scores(Graph g, const int2* pairs, int n, float* score) {
  const dim3 block(32, 8);
  jaccard<<<(n + block.y - 1) / block.y, block>>>(g, pairs, n, score);
}
