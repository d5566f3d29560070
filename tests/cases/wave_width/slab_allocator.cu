#include <hip/hip_runtime.h>

struct WorkQueue {
  int pending;

  __device__ explicit WorkQueue(bool wants) {
    pending = __ballot(wants); // expect: warp/ballot-truncated
  }
  __device__ int last() const { return 31 - __clz(pending); } // expect: warp/ballot-truncated
};

__global__ void last_requester(const int* sizes, int* who) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  WorkQueue queue(sizes[i] > 0);
  who[i / warpSize] = queue.last();
}

__global__ void size_class(const int* sizes, int* classes) {
  classes[threadIdx.x] = 32 - __clz(sizes[threadIdx.x] - 1);
}

__global__ void rank_requests(const int* sizes, int* rank) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned long long asking = __ballot(sizes[i] > 0);
  const unsigned long long mine = 1 << __lane_id(); // expect: warp/ballot-truncated
  rank[i] = __popcll(asking & (mine - 1));
}
