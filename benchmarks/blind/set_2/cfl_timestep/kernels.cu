#include <cuda_runtime.h>

struct Flow {
  const float *depth, *velocity;
  int cells;
  float spacing, gravity;
};

__device__ float fastest_in_warp(float v) {
#pragma unroll
  for (int offset = 16; offset >= 1; offset /= 2) v = fmaxf(v, __shfl_xor_sync(0xffffffff, v, offset));
  return v;
}

__global__ void signal_speed(Flow flow, int* fastest_bits) {
  float speed = 0.f;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < flow.cells; i += blockDim.x * gridDim.x)
    speed = fmaxf(speed, fabsf(flow.velocity[i]) + sqrtf(flow.gravity * flow.depth[i]));
  speed = fastest_in_warp(speed);
  if (threadIdx.x % warpSize == 0) atomicMax(fastest_bits, __float_as_int(speed));
}

__global__ void to_timestep(const int* fastest_bits, float spacing, float courant, float* dt) {
  *dt = courant * spacing / __int_as_float(*fastest_bits);
}

void stable_timestep(Flow flow, float courant, int* scratch, float* dt) {
  cudaMemsetAsync(scratch, 0, sizeof(int));
  signal_speed<<<2, 128>>>(flow, scratch);
  to_timestep<<<1, 1>>>(scratch, flow.spacing, courant, dt);
}
