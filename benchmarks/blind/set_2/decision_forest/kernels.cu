#include <cuda_runtime.h>

struct Forest {
  const int* feature;  // negative at a leaf
  const float* value;
  int trees, nodes_per_tree;
};

__device__ float descend(const Forest& f, int tree, const float* sample) {
  bool done = tree >= f.trees;
  int node = 0;
  float leaf = 0.f;
  while (!__all_sync(0xffffffff, done)) {
    if (done) continue;
    const int at = tree * f.nodes_per_tree + node;
    done = f.feature[at] < 0;
    if (done) leaf = f.value[at];
    else node = 2 * node + 1 + (sample[f.feature[at]] > f.value[at]);
  }
  return leaf;
}

__global__ void predict(Forest f, const float* samples, int columns, float* margin) {
  float sum = 0.f;
  for (int first = 0; first < f.trees; first += blockDim.x)
    sum += descend(f, first + threadIdx.x, samples + blockIdx.x * columns);
  for (int m = 1; m < 32; m *= 2) sum += __shfl_xor_sync(0xffffffff, sum, m);
  if (threadIdx.x % 32 == 0) atomicAdd(margin + blockIdx.x, sum);
}

void forest_predict(Forest f, const float* samples, int rows, int columns, float* margin) {
  cudaMemset(margin, 0, rows * sizeof(float));
  predict<<<rows, 64>>>(f, samples, columns, margin);
}
