#include <cuda_runtime.h>

struct Graph {
  const int* first;
  const int* neighbour;
  int vertices;
};

__device__ unsigned merge_bits(unsigned bits) {
  bits |= __shfl_xor_sync(0xffffffff, bits, 16);
  bits |= __shfl_xor_sync(0xffffffff, bits, 8);
  bits |= __shfl_xor_sync(0xffffffff, bits, 4);
  bits |= __shfl_xor_sync(0xffffffff, bits, 2);
  bits |= __shfl_xor_sync(0xffffffff, bits, 1);
  return bits;
}

// Proposes the lowest of 32 colours that no neighbour has, or -1.
__global__ void propose(Graph g, const int* colour, int* proposal) {
  const int warps = gridDim.x * blockDim.x >> 5, lane = threadIdx.x & 0x1f;
  for (int v = (blockIdx.x * blockDim.x + threadIdx.x) >> 5; v < g.vertices; v += warps) {
    unsigned taken = 0;
    for (int e = g.first[v] + lane; e < g.first[v + 1]; e += 32) taken |= 1u << colour[g.neighbour[e]];
    taken = merge_bits(taken);
    if (lane == 0) proposal[v] = __ffs(~taken) - 1;
  }
}

void propose_colours(Graph g, const int* colour, int* proposal) {
  propose<<<2, 128>>>(g, colour, proposal);
}
