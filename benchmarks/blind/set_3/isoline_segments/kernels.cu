#include <cuda_runtime.h>
#include <cstdint>

__constant__ uint8_t kSegments[16] = {0, 1, 1, 1, 1, 2, 1, 1, 1, 1, 2, 1, 1, 1, 1, 0};

struct Field {
  const float* value;
  int nx, ny;
  __host__ __device__ int cells() const { return (nx - 1) * (ny - 1); }
  __device__ int segments(int cell, float level) const {
    if (cell >= cells()) return 0;
    const float* p = value + cell / (nx - 1) * nx + cell % (nx - 1);
    return kSegments[(p[0] > level) | (p[1] > level) << 1 | (p[nx + 1] > level) << 2 | (p[nx] > level) << 3];
  }
};

__global__ void local_offsets(Field f, float level, int* offset, int* chunk_total) {
  const int cell = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x % warpSize;
  const int own = f.segments(cell, level);
  int sum = own;
  for (int d = 1; d < warpSize; d += d) {
    const int o = __shfl_up_sync(0xffffffff, sum, d);
    sum += lane >= d ? o : 0;
  }
  if (cell < f.cells()) offset[cell] = sum - own;
  if (lane == warpSize - 1) chunk_total[cell / warpSize] = sum;
}

__global__ void add_bases(int cells, const int* chunk_total, int* offset) {
  const int cell = blockIdx.x * blockDim.x + threadIdx.x;
  if (cell >= cells) return;
  int base = 0;
  for (int c = 0; c < cell >> 5; c++) base += chunk_total[c];
  offset[cell] += base;
}

void segment_offsets(Field f, float level, int* offset) {
  const int blocks = (f.cells() + 127) / 128;
  int* chunk_total;
  cudaMalloc(&chunk_total, blocks * 4 * sizeof(int));
  cudaMemset(chunk_total, 0, blocks * 4 * sizeof(int));
  local_offsets<<<blocks, 128>>>(f, level, offset, chunk_total);
  add_bases<<<blocks, 128>>>(f.cells(), chunk_total, offset);
  cudaFree(chunk_total);
}
