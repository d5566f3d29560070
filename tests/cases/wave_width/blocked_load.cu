#include <cub/block/block_load.cuh> // expect: library/left-by-hipify

constexpr int kItems = 4;

__global__ void short_rows(const float* in, float* out) {
  using Load = cub::BlockLoad<float, 32, kItems, cub::BLOCK_LOAD_WARP_TRANSPOSE>; // expect: warp/partial-wave
  __shared__ typename Load::TempStorage storage;
  float v[kItems];
  Load(storage).Load(in + blockIdx.x * 32 * kItems, v);
  out[blockIdx.x * blockDim.x + threadIdx.x] = v[0] + v[1] + v[2] + v[3];
}

__global__ void long_rows(const float* in, float* out) {
  using Load = cub::BlockLoad<float, 256, kItems, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
  __shared__ typename Load::TempStorage storage;
  float v[kItems];
  Load(storage).Load(in + blockIdx.x * 256 * kItems, v);
  out[blockIdx.x * blockDim.x + threadIdx.x] = v[0] + v[1] + v[2] + v[3];
}
