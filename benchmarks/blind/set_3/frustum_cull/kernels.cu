#include <cuda_runtime.h>

struct Sphere { float x, y, z, radius; };
struct Frustum {
  float4 planes[6];
  __device__ bool touches(const Sphere& s) const {
    for (int p = 0; p < 6; p++)
      if (planes[p].x * s.x + planes[p].y * s.y + planes[p].z * s.z + planes[p].w < -s.radius) return false;
    return true;
  }
};

__device__ int reserve_draw(int* counter) {
  const unsigned active = __activemask();
  const int lane = threadIdx.x % warpSize;
  const int leader = __ffs(active) - 1;
  int first = 0;
  if (lane == leader) first = atomicAdd(counter, __popc(active));
  first = __shfl_sync(active, first, leader);
  return first + __popc(active & ((1u << lane) - 1));
}

__global__ void cull(Frustum view, const Sphere* bounds, int n, int* draws, int* draw_count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n && view.touches(bounds[i])) draws[reserve_draw(draw_count)] = i;
}

void build_draw_list(const Frustum& view, const Sphere* bounds, int n, int* draws, int* draw_count) {
  cudaMemset(draw_count, 0, sizeof(int));
  cull<<<(n + 191) / 192, 192>>>(view, bounds, n, draws, draw_count);
}
