#include <cuda_runtime.h>
#include <algorithm>

namespace metrics {
namespace {

__device__ void add_one(unsigned* cells, int cell) {
  const auto peers = __match_any_sync(0xffffffff, cell);
  const int lane = threadIdx.x % warpSize;
  if (cell >= 0 && lane == __ffs(peers) - 1) atomicAdd(cells + cell, __popc(peers));
}

__global__ void confusion_kernel(const int* truth, const int* guess, int n, int classes, int ignored, unsigned* cells) {
  for (int base = blockIdx.x * blockDim.x; base < n; base += gridDim.x * blockDim.x) {
    const int i = base + threadIdx.x;
    int cell = -1;
    if (i < n && truth[i] != ignored) cell = truth[i] * classes + guess[i];
    add_one(cells, cell);
  }
}

}  // namespace

void confusion_matrix(const int* truth, const int* guess, int n, int classes, int ignored, unsigned* cells) {
  int sms = 1;
  cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0);
  cudaMemset(cells, 0, sizeof(unsigned) * classes * classes);
  confusion_kernel<<<std::min(2 * sms, (n + 127) / 128), 128>>>(truth, guess, n, classes, ignored, cells);
}

}  // namespace metrics
