#include <cuda_runtime.h>
#include <cstdint>

namespace snapshot {

constexpr unsigned kEveryLane = 0xffffffffu;
enum PageKind : uint8_t { kData = 0, kZero = 1, kUnchanged = 2 };

__device__ inline bool unanimous(bool claim) { return __ballot_sync(kEveryLane, claim) == kEveryLane; }

__global__ void classify(const uint32_t* now, const uint32_t* before, int pages, int page_words, uint8_t* kinds) {
  const int lane = threadIdx.x % warpSize;
  const int per_block = blockDim.x / warpSize;
  for (int page = blockIdx.x * per_block + threadIdx.x / warpSize; page < pages; page += gridDim.x * per_block) {
    uint32_t bits = 0, changes = 0;
    for (int w = lane; w < page_words; w += warpSize) {
      const size_t at = (size_t)page * page_words + w;
      bits |= now[at];
      changes |= now[at] ^ before[at];
    }
    const bool zero = unanimous(bits == 0);
    const bool same = unanimous(changes == 0);
    if (lane == 0) kinds[page] = zero ? kZero : same ? kUnchanged : kData;
  }
}

void classify_pages(const uint32_t* now, const uint32_t* before, int pages, int page_bytes, uint8_t* kinds) {
  classify<<<min(pages, 32), 128>>>(now, before, pages, page_bytes / 4, kinds);
}

}  // namespace snapshot
