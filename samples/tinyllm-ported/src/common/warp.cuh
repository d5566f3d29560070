#pragma once

#include <cfloat>

#include "common/launch.cuh"

namespace tinyllm {

#ifdef __HIP_PLATFORM_AMD__
using LaneMask = unsigned long long;
#define FULL_MASK __activemask()  // HIP traps if a mask names a lane that is not active
#else
using LaneMask = unsigned;
#define FULL_MASK 0xffffffffu
#endif

// Enough for the narrowest warp of any GPU.
constexpr int kMostWarps = 8;

struct Sum {
  static constexpr float kIdentity = 0.0f;
  __device__ float operator()(float a, float b) const { return a + b; }
};

struct Max {
  static constexpr float kIdentity = -FLT_MAX;
  __device__ float operator()(float a, float b) const { return fmaxf(a, b); }
};

__device__ inline int lane_id() { return threadIdx.x % warpSize; }

// Every lane gets the result.
template <typename Op>
__device__ float warp_reduce(float value, Op op) {
  for (int offset = warpSize / 2; offset > 0; offset /= 2) {
    value = op(value, __shfl_xor_sync(FULL_MASK, value, offset));
  }
  return value;
}

// Every thread gets the result.
template <typename Op>
__device__ float block_reduce(float value, Op op) {
  __shared__ float partial[kMostWarps];
  value = warp_reduce(value, op);
  __syncthreads();
  if (lane_id() == 0) partial[threadIdx.x / warpSize] = value;
  __syncthreads();
  return warp_reduce(lane_id() < kBlockThreads / warpSize ? partial[lane_id()] : Op::kIdentity, op);
}

}  // namespace tinyllm
