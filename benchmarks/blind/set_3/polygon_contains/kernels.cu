#include <cuda_runtime.h>

struct Edge { float2 a, b; };

__device__ bool crosses(Edge e, float2 p) {
  if ((e.a.y > p.y) == (e.b.y > p.y)) return false;
  return p.x < e.a.x + (p.y - e.a.y) * (e.b.x - e.a.x) / (e.b.y - e.a.y);
}

__global__ void contains_kernel(const float2* ring, int corners, const float2* points, int n, int* inside) {
  const int lane = threadIdx.x % warpSize, warps = gridDim.x * blockDim.x / warpSize;
  for (int p = (blockIdx.x * blockDim.x + threadIdx.x) / warpSize; p < n; p += warps) {
    bool odd = false;
    for (int c = lane; c < corners; c += warpSize) odd ^= crosses({ring[c], ring[(c + 1) % corners]}, points[p]);
    const auto votes = __ballot_sync(0xffffffff, odd);
    if (lane == 0) inside[p] = __popc(votes) & 1;
  }
}

class Geofence {
 public:
  Geofence(const float2* ring, int corners) : ring_(ring), corners_(corners) {
    cudaDeviceGetAttribute(&processors_, cudaDevAttrMultiProcessorCount, 0);
  }
  void test(const float2* points, int n, int* inside) const {
    contains_kernel<<<2 * processors_, 128>>>(ring_, corners_, points, n, inside);
  }

 private:
  const float2* ring_;
  int corners_, processors_;
};
