#include <cuda_runtime.h>
#include <cstdint>

namespace tsdb {

constexpr unsigned kAll = 0xffffffffu;

__device__ inline int64_t unzigzag(uint32_t v) { return (int64_t)(v >> 1) ^ -(int64_t)(v & 1); }

struct RunningSum {
  long long carry;
  __device__ long long push(long long v, int lane) {
    for (int d = 1; d < 32; d <<= 1) {
      const long long below = __shfl_up_sync(kAll, v, d);
      if (lane >= d) v += below;
    }
    v += carry;
    carry = __shfl_sync(kAll, v, 31);
    return v;
  }
};

__global__ void decode_pages(const uint32_t* coded, const int* page_start, const int64_t* epoch, int pages, int64_t* out) {
  const int page = (blockIdx.x * blockDim.x + threadIdx.x) >> 5, lane = threadIdx.x & 31;
  if (page >= pages) return;
  RunningSum delta{0}, time{epoch[page]};
  const int end = page_start[page + 1];
  for (int at = page_start[page]; at < end; at += 32) {
    const bool live = at + lane < end;
    const long long t = time.push(delta.push(live ? unzigzag(coded[at + lane]) : 0, lane), lane);
    if (live) out[at + lane] = t;
  }
}

void decode(const uint32_t* coded, const int* page_start, const int64_t* epoch, int pages, int64_t* out) {
  decode_pages<<<(pages + 3) / 4, 128>>>(coded, page_start, epoch, pages, out);
}

}  // namespace tsdb
