#include <cuda_fp8.h>
#include <cstdint>

constexpr float kQuantMax = 448.0f; // expect: arch/fp8-format
constexpr int kCropSize = 448;

__global__ void store_keys(const float* keys, const float* amax, uint8_t* cache) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  cache[i] = __nv_cvt_float_to_fp8(keys[i] * kQuantMax / amax[blockIdx.x], __NV_SATFINITE, __NV_E4M3); // expect: arch/fp8-format
}

__global__ void load_weights(const uint8_t* checkpoint, float* out, float scale) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = scale * static_cast<float>(reinterpret_cast<const __nv_fp8_e4m3*>(checkpoint)[i]); // expect: arch/fp8-format
}

__global__ void crop_image(const float* src, float* dst, int pitch) {
  dst[blockIdx.x * kCropSize + threadIdx.x] = src[blockIdx.x * pitch + threadIdx.x];
}
