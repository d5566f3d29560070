#include "device_traits.hpp"

namespace sim {

template <class T, class Traits = detail::simd_traits<T>>
__global__ void row_norms(T const* m, T* norm, int width) {
  auto const row = blockIdx.x * (blockDim.x / warpSize) + threadIdx.x / warpSize;
  T s{};
  for (int c = threadIdx.x % warpSize; c < width; c += warpSize) s += m[row * width + c] * m[row * width + c];
  for (int d = Traits::extent >> 1; d != 0; d >>= 1) s += detail::butterfly(s, d); // expect: warp/mixed-width
  if (threadIdx.x % warpSize == 0) norm[row] = sqrt(s);
}

template __global__ void row_norms<float>(float const*, float*, int);

}
