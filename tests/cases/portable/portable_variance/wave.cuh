#pragma once
#include <cuda_runtime.h>

#ifdef USE_ROCM
#define LANES warpSize
#define SHUFFLE_XOR(v, m) __shfl_xor(v, m)
#else
#define LANES 32
#define SHUFFLE_XOR(v, m) __shfl_xor_sync(uint32_t(-1), v, m)
#endif

inline int host_lanes() {
  int lanes;
  cudaDeviceGetAttribute(&lanes, cudaDevAttrWarpSize, 0);
  return lanes;
}
