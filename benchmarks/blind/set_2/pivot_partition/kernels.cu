#include <cuda_runtime.h>

struct Cursors {
  int low, high;
};

__device__ __forceinline__ unsigned lanes_before() { return (1u << (threadIdx.x & 31)) - 1u; }

__device__ int claim(int* cursor, bool mine) {
  const unsigned members = __ballot_sync(0xffffffff, mine);
  int start = 0;
  if ((threadIdx.x & 31) == 0) start = atomicAdd(cursor, __popc(members));
  return __shfl_sync(0xffffffff, start, 0, 32) + __popc(members & lanes_before());
}

__global__ void split(const int* in, int n, int pivot, int* out, Cursors* cursors) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int key = i < n ? in[i] : 0;
  const bool small = i < n && key < pivot, large = i < n && key >= pivot;
  const int left = claim(&cursors->low, small);
  const int right = claim(&cursors->high, large);
  if (small) out[left] = key;
  if (large) out[n - 1 - right] = key;
}

int partition_keys(const int* in, int n, int pivot, int* out, Cursors* cursors) {
  cudaMemset(cursors, 0, sizeof(Cursors));
  split<<<(n + 127) / 128, 128>>>(in, n, pivot, out, cursors);
  Cursors result;
  cudaMemcpy(&result, cursors, sizeof result, cudaMemcpyDeviceToHost);
  return result.low;
}
