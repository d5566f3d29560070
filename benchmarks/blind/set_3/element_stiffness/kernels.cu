#include <cuda_runtime.h>

constexpr int kNodes = 8, kElementsPerBlock = 12;

struct Mesh {
  const int* nodes;
  const float* modulus;
  int elements;
};

__global__ void apply_stiffness(Mesh m, const float* reference, const float* u, float* force) {
  __shared__ float k[kNodes * kNodes];
  const int t = threadIdx.y * kNodes + threadIdx.x;
  if (t < kNodes * kNodes) k[t] = reference[t];
  __syncthreads();
  const int e = blockIdx.x * kElementsPerBlock + threadIdx.y;
  const bool live = e < m.elements;
  const int node = live ? m.nodes[e * kNodes + threadIdx.x] : 0;
  const float mine = u[node];
  const int first = t & 31 & ~(kNodes - 1);
  float f = 0.f;
#pragma unroll
  for (int j = 0; j < kNodes; j++) f += k[threadIdx.x * kNodes + j] * __shfl_sync(0xffffffff, mine, first + j);
  if (live) atomicAdd(force + node, m.modulus[e] * f);
}

void internal_forces(Mesh m, const float* reference, const float* u, int nodes, float* force) {
  cudaMemset(force, 0, nodes * sizeof(float));
  const int blocks = (m.elements + kElementsPerBlock - 1) / kElementsPerBlock;
  apply_stiffness<<<blocks, dim3(kNodes, kElementsPerBlock)>>>(m, reference, u, force);
}
