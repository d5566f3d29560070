#include <cuda_runtime.h>
#include <cfloat>

struct Layout {
  int lanes, log2_lanes;
};

__constant__ Layout layout;

__global__ void nearest_centroid(const float* points, const float* centroids, int* labels, int n, int k, int dim) {
  const int tid = blockIdx.x * blockDim.x + threadIdx.x;
  const int p = tid >> layout.log2_lanes, lane = tid & (layout.lanes - 1);
  if (p >= n) return;
  float best = FLT_MAX;
  int best_id = k;
  for (int c = lane; c < k; c += layout.lanes) {
    float dist = 0.f;
    for (int d = 0; d < dim; ++d) {
      const float diff = points[p * dim + d] - centroids[c * dim + d];
      dist += diff * diff;
    }
    if (dist < best) best = dist, best_id = c;
  }
  for (int s = layout.lanes >> 1; s > 0; s >>= 1) {
    const float dist = __shfl_down_sync(0xffffffff, best, s);
    const int id = __shfl_down_sync(0xffffffff, best_id, s);
    if (dist < best || (dist == best && id < best_id)) best = dist, best_id = id;
  }
  if (lane == 0) labels[p] = best_id;
}

void assign_clusters(const float* points, const float* centroids, int* labels, int n, int k, int dim) {
  Layout host{0, 0};
  cudaDeviceGetAttribute(&host.lanes, cudaDevAttrWarpSize, 0);
  while ((1 << host.log2_lanes) < host.lanes) ++host.log2_lanes;
  cudaMemcpyToSymbol(layout, &host, sizeof(Layout));
  nearest_centroid<<<(n * host.lanes + 255) / 256, 256>>>(points, centroids, labels, n, k, dim);
}
