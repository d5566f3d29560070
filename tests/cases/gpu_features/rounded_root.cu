#include <cuda_runtime.h>
#include <cmath>
#include <type_traits>

// Host and device must agree to the last bit: the distances are compared for equality.
template <class T>
__host__ __device__ inline T exact_root(T v) {
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
  if constexpr (std::is_same_v<T, float>) return __fsqrt_rn(v); // expect: arch/rounding
  else return __dsqrt_rn(v);
#else
  return std::sqrt(v);
#endif
}

__global__ void mark_ties(const float* squared, float best, bool* tied) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  tied[i] = exact_root(squared[i]) == best;
}

void ties(const float* squared, float best_squared, bool* tied, int n) {
  mark_ties<<<n / 256, 256>>>(squared, exact_root(best_squared), tied);
}
