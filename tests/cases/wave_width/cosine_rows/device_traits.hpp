#pragma once
#include <cuda_runtime.h>

namespace sim { namespace detail {

template <class T>
struct simd_traits {
  static constexpr int extent = 1 << 5; // expect: warp/mixed-width
  static constexpr int bits = 8 * sizeof(T);
};

template <class T>
__device__ __forceinline__ T butterfly(T x, int distance) {
#if defined(__HIP_PLATFORM_AMD__)
  return __shfl_xor(x, distance); // expect: warp/mixed-width
#else
  return __shfl_xor_sync(0xffffffffu, x, distance);
#endif
}

}}
