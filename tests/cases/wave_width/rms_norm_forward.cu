#include <cuda_runtime.h>

#define FINAL_MASK 0xffffffff // expect: warp/narrow-mask

template <typename T>
__device__ __forceinline__ T warp_sum(T v) {
  for (int m = 16; m > 0; m >>= 1) v += __shfl_xor_sync(FINAL_MASK, v, m); // expect: warp/mixed-width, warp/narrow-mask
  return v;
}

__global__ void rms_norm(float* out, const float* in, const float* gain, int hidden, float eps) {
  __shared__ float partial[32];
  const int lane = threadIdx.x % warpSize;
  const int wid = threadIdx.x / warpSize;
  const float* row = in + (size_t)blockIdx.x * hidden;
  float acc = 0.f;
  for (int i = threadIdx.x; i < hidden; i += blockDim.x) acc += row[i] * row[i];
  acc = warp_sum(acc); // expect: warp/mixed-width
  if (lane == 0) partial[wid] = acc;
  __syncthreads();
  acc = lane < (blockDim.x >> 5) ? partial[lane] : 0.f; // expect: warp/mixed-width
  const float inv = rsqrtf(warp_sum(acc) / hidden + eps); // expect: warp/mixed-width
  for (int i = threadIdx.x; i < hidden; i += blockDim.x) out[(size_t)blockIdx.x * hidden + i] = row[i] * inv * gain[i];
}
