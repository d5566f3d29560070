#include <cuda_runtime.h>

namespace nms {
constexpr unsigned kCandidates = 32;
constexpr unsigned long long kWave = ~0ull;

// Each box is compared with its candidates by as many threads.
__global__ void Suppress(const float* iou, bool* dropped, float limit) {
  const unsigned box = (blockIdx.x * blockDim.x + threadIdx.x) / kCandidates;
  const unsigned other = threadIdx.x % kCandidates;
  const bool beaten = __any_sync(kWave, iou[box * kCandidates + other] > limit); // expect: warp/cross-group
  if (other == 0) dropped[box] = beaten;
}
}  // namespace nms
