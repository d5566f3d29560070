#include <cuda_runtime.h>
#include "geometry.h"

__global__ void SumBags(const float* table, const int* ids, float* out, int bags, int dim) {
  const int id = blockIdx.x * blockDim.x + threadIdx.x;
  const int bag = id / warpSize;
  if (bag >= bags) return;
  for (int d = id - bag * warpSize; d < dim; d += warpSize) {
    out[bag * dim + d] = table[ids[2 * bag] * dim + d] + table[ids[2 * bag + 1] * dim + d];
  }
}

__global__ void ClearBags(float* out, int size) {
  const int id = blockIdx.x * blockDim.x + threadIdx.x;
  if (id < size) out[id] = 0;
}

void Forward(const float* table, const int* ids, float* out, int bags, int dim) {
  ClearBags<<<round_up_div(bags * dim, 128), 128>>>(out, bags * dim);
  SumBags<<<blocks_for_bags(bags, 128), 128>>>(table, ids, out, bags, dim); // expect: warp/launch-mismatch
}
