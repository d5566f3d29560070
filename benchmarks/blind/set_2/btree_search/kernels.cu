#include <cuda_runtime.h>

constexpr int kFanout = 16;

struct Tree {
  const int* keys;  // level after level; each key is the smallest of its subtree
  int levels;
};

__device__ unsigned group_vote(bool p) {
  const unsigned long long all = __ballot_sync(0xffffffff, p);
  const int shift = threadIdx.x % warpSize / kFanout * kFanout;
  return (all >> shift) & 0xffff;
}

__global__ void search(Tree tree, const int* queries, int n, int* found) {
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  const int q = thread / kFanout, slot = thread % kFanout;
  const int wanted = queries[min(q, n - 1)];
  int node = 0, level_start = 0, level_size = kFanout;
  for (int level = 0; level < tree.levels; level++) {
    const unsigned passed = group_vote(tree.keys[level_start + node * kFanout + slot] <= wanted);
    node = node * kFanout + max((int)__popc(passed) - 1, 0);
    level_start += level_size;
    level_size *= kFanout;
  }
  if (q < n && slot == 0) found[q] = node;
}

void btree_floor(Tree tree, const int* queries, int n, int* found) {
  search<<<(n * kFanout + 127) / 128, 128>>>(tree, queries, n, found);
}
