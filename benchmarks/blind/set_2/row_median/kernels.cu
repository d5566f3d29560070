#include <cuda_runtime.h>
#include <cstdint>

#ifdef __HIP_PLATFORM_AMD__
constexpr int kWave = 64;
typedef uint64_t lane_mask;
#else
constexpr int kWave = 32;
typedef uint32_t lane_mask;
#endif

__device__ inline int count_true(bool p) {
  const lane_mask votes = __ballot_sync(~lane_mask(0), p);
  return __popc(votes);
}

__global__ void select_kernel(const uint16_t* values, int length, int k, uint16_t* out) {
  const uint16_t* row = values + blockIdx.x * length;
  unsigned answer = 0;
  for (int bit = 15; bit >= 0; bit--) {
    const unsigned trial = answer | 1u << bit;
    int smaller = 0;
    for (int base = 0; base < length; base += kWave) {
      const int i = base + threadIdx.x;
      smaller += count_true(i < length && row[i] < trial);
    }
    if (smaller <= k) answer = trial;
  }
  if (threadIdx.x == 0) out[blockIdx.x] = answer;
}

void row_medians(const uint16_t* values, int rows, int length, uint16_t* out) {
  select_kernel<<<rows, kWave>>>(values, length, length / 2, out);
}
