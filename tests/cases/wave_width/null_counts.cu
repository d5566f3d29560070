#include <cuda_runtime.h>

namespace columns {
namespace {

__device__ inline auto everyone() { return __activemask(); }

__device__ inline unsigned int who(bool condition)
{
  return __ballot_sync(everyone(), condition); // expect: warp/ballot-truncated
}

}  // namespace

__global__ void count_nulls(double const* column, int* nulls)
{
  auto const missing = who(isnan(column[threadIdx.x + blockIdx.x * blockDim.x]));
  if (0 == threadIdx.x % warpSize) { atomicAdd(nulls, __popcll(missing)); }
}

}  // namespace columns
