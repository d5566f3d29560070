#include <cuda_runtime.h>
#include <cstdint>

constexpr int kGroup = 16;
constexpr unsigned kFull = 0xffffffffu;

struct Range {
  float lo, hi;
};

__device__ Range group_range(float v) {
  Range r{v, v};
  for (int m = 1; m < kGroup; m <<= 1) {
    r.lo = fminf(r.lo, __shfl_xor_sync(kFull, r.lo, m));
    r.hi = fmaxf(r.hi, __shfl_xor_sync(kFull, r.hi, m));
  }
  return r;
}

__global__ void pack_kernel(const float* w, uint32_t* packed, float2* params, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int lane = threadIdx.x & 31;
  const float v = i < n ? w[i] : 0.f;
  const Range r = group_range(v);
  const float step = fmaxf(r.hi - r.lo, 1e-8f) / 15.f;
  uint32_t word = uint32_t(__float2int_rn((v - r.lo) / step)) << (4 * (lane & 7));
  word |= __shfl_down_sync(kFull, word, 4);
  word |= __shfl_down_sync(kFull, word, 2);
  word |= __shfl_down_sync(kFull, word, 1);
  if (i >= n) return;
  if ((lane & 7) == 0) packed[i / 8] = word;
  if (lane % kGroup == 0) params[i / kGroup] = make_float2(step, r.lo);
}

void pack_int4(const float* w, uint32_t* packed, float2* params, int groups) {
  const int n = groups * kGroup;
  pack_kernel<<<(n + 127) / 128, 128>>>(w, packed, params, n);
}
