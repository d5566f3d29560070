#include <cuda_runtime.h>

struct Box {
  float cell;
  int side;
  __device__ int index(float2 p) const { return min(int(p.y / cell), side - 1) * side + min(int(p.x / cell), side - 1); }
};

__global__ void count_cells(Box box, const float2* position, int n, int* population) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int cell = i < n ? box.index(position[i]) : -1;
  const unsigned long long peers = __match_any_sync(0xffffffff, cell);
  const int lane = threadIdx.x & (warpSize - 1);
  if (cell >= 0 && (peers & ((1ull << lane) - 1)) == 0) atomicAdd(population + cell, __popcll(peers));
}

__global__ void cell_offsets(const int* population, int cells, int* offset) {
  int at = 0;
  for (int c = 0; c < cells; c++) {
    offset[c] = at;
    at += population[c];
  }
  offset[cells] = at;
}

void size_cell_lists(Box box, const float2* position, int n, int* population, int* offset) {
  const int cells = box.side * box.side;
  cudaMemset(population, 0, cells * sizeof(int));
  count_cells<<<(n + 127) / 128, 128>>>(box, position, n, population);
  cell_offsets<<<1, 1>>>(population, cells, offset);
}
