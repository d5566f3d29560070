#include <cuda_runtime.h>

struct Ascending {
  template <class T> __device__ bool operator()(T a, T b) const { return a < b; }
};

template <class T, class Before> __device__ int stable_rank(T key, int position, int length, Before before) {
  int rank = 0;
  for (int j = 0; j < length; j++) {
    const T other = __shfl_sync(0xffffffff, key, j);
    rank += before(other, key) || (j < position && !before(key, other));
  }
  return rank;
}

template <class T, class Before> __global__ void sort_lists(T* keys, int* order, int length, Before before) {
  const int i = threadIdx.x, base = blockIdx.x * length;
  const T key = i < length ? keys[base + i] : T();
  const int rank = stable_rank(key, i, length, before);
  __syncwarp();
  if (i < length) {
    keys[base + rank] = key;
    order[base + rank] = i;
  }
}

bool argsort_short_lists(float* keys, int* order, int lists, int length) {
  if (length > 32) return false;
  sort_lists<<<lists, 32>>>(keys, order, length, Ascending());
  return true;
}
