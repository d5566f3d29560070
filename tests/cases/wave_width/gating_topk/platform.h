#pragma once
#include <cuda_runtime.h>

#if defined(__GFX9__)
#define WAVE_LANES 64
#else
#define WAVE_LANES 32 // expect: warp/host-device-width
#endif

#ifdef USE_ROCM
#define XOR_LANES(v, m) __shfl_xor(v, m)
#else
#define XOR_LANES(v, m) __shfl_xor_sync(0xffffffff, v, m)
#endif
