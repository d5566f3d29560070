#include <cuda_runtime.h>
#include <cfloat>

struct Lowest {
  static constexpr float identity = FLT_MAX;
  __device__ float operator()(float a, float b) const { return fminf(a, b); }
};
struct Highest {
  static constexpr float identity = -FLT_MAX;
  __device__ float operator()(float a, float b) const { return fmaxf(a, b); }
};

template <class Op> __device__ float across_warp(float v, Op op) {
  for (int m = 16; m > 0; m >>= 1) v = op(v, __shfl_xor_sync(0xffffffff, v, m));
  return v;
}

template <class Op> __device__ float across_block(float v, Op op) {
  __shared__ float stage[32];
  v = across_warp(v, op);
  __syncthreads();
  if (threadIdx.x % 32 == 0) stage[threadIdx.x / 32] = v;
  __syncthreads();
  return across_warp(threadIdx.x % 32 < blockDim.x / 32 ? stage[threadIdx.x % 32] : Op::identity, op);
}

__global__ void bounds_kernel(const float* xyz, const int* first_vertex, float* boxes) {
  const int mesh = blockIdx.x, axis = blockIdx.y;
  float lo = Lowest::identity, hi = Highest::identity;
  for (int v = first_vertex[mesh] + threadIdx.x; v < first_vertex[mesh + 1]; v += blockDim.x) {
    lo = fminf(lo, xyz[3 * v + axis]);
    hi = fmaxf(hi, xyz[3 * v + axis]);
  }
  lo = across_block(lo, Lowest{});
  hi = across_block(hi, Highest{});
  if (threadIdx.x == 0) boxes[6 * mesh + axis] = lo, boxes[6 * mesh + 3 + axis] = hi;
}

void mesh_bounds(const float* xyz, const int* first_vertex, int meshes, float* boxes) {
  bounds_kernel<<<dim3(meshes, 3), 160>>>(xyz, first_vertex, boxes);
}
