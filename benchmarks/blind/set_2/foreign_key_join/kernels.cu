#include <cuda_runtime.h>
#include <cstdint>

struct Output {
  int* pairs;
  int* size;

  __device__ void append(bool present, int pair) const {
    const int lane = threadIdx.x & (warpSize - 1);
    const uint64_t writers = __ballot_sync(0xffffffff, present);
    if (writers == 0) return;
    const int leader = __ffsll((unsigned long long)writers) - 1;
    int base = 0;
    if (lane == leader) base = atomicAdd(size, (int)__popcll(writers));
    base = __shfl_sync(0xffffffff, base, leader);
    if (present) pairs[base + __popcll(writers & ((uint64_t{1} << lane) - 1))] = pair;
  }
};

__global__ void index_kernel(const int* primary, int n, int* row_of) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) row_of[primary[i]] = i;
}

__global__ void probe_kernel(const int* foreign, int n, const int* row_of, Output out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int partner = i < n ? row_of[foreign[i]] : -1;
  out.append(partner >= 0, i << 16 | (partner & 0xffff));
}

void join(const int* primary, int left, const int* foreign, int right, int domain, int* row_of, Output out) {
  cudaMemset(row_of, 0xff, domain * sizeof(int));
  index_kernel<<<(left + 31) / 32, 32>>>(primary, left, row_of);
  probe_kernel<<<(right + 191) / 192, 192>>>(foreign, right, row_of, out);
}
