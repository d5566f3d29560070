#include <cuda_runtime.h>

namespace {
constexpr unsigned kAll = 0xffffffffu;
constexpr int kMaxDegree = 32;

__device__ int most_frequent(int label, bool valid) {
  const unsigned peers = __match_any_sync(kAll, valid ? label : -1);
  int key = valid ? __popc(peers) << 20 | label : 0;
  for (int m = kMaxDegree / 2; m; m >>= 1) key = max(key, __shfl_xor_sync(kAll, key, m));
  return key & 0xfffff;
}

// Each vertex takes the commonest label among its neighbours.
__global__ void adopt(const int* first, const int* neighbour, const int* labels, int n, int* next) {
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  const int v = thread / kMaxDegree, slot = thread % kMaxDegree;
  if (v >= n) return;
  const bool valid = first[v] + slot < first[v + 1];
  const int winner = most_frequent(valid ? labels[neighbour[first[v] + slot]] : 0, valid);
  if (slot == 0) next[v] = valid ? winner : labels[v];
}
}  // namespace

// For graphs of degree at most kMaxDegree, with labels below 2^20.
void propagate_labels(const int* first, const int* neighbour, const int* labels, int n, int* next) {
  const int threads = 256;
  const int blocks = (n * kMaxDegree + threads - 1) / threads;
  adopt<<<blocks, threads>>>(first, neighbour, labels, n, next);
}
