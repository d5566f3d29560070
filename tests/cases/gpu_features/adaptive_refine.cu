// nvcc -rdc=true
#include <cuda_runtime.h>

__global__ void fill_cell(float* cell, float value) {
  cell[threadIdx.x] = value;
}

__global__ void refine(float* cells, const float* error, float limit) {
  const int c = blockIdx.x * blockDim.x + threadIdx.x;
  if (error[c] > limit) fill_cell<<<1, 64>>>(cells + c * 64, error[c]); // expect: arch/device-launch
}

void refine_mesh(float* cells, const float* error, int n) {
  refine<<<n / 64, 64>>>(cells, error, 1e-3f);
}
