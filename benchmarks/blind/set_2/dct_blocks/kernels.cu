#include <cuda_runtime.h>
#include <cstdint>

__constant__ float c_basis[8][8];

__device__ float transform_row(float sample, int frequency) {
  const int first = threadIdx.x & 24;
  float sum = 0.f;
#pragma unroll
  for (int k = 0; k < 8; k++) sum += c_basis[frequency][k] * __shfl_sync(0xffffffff, sample, first + k);
  return sum;
}

__global__ void dct_kernel(const uint8_t* pixels, float* coefficients) {
  __shared__ float turned[8][9];
  const int row = threadIdx.x >> 3, column = threadIdx.x & 7;
  const int base = blockIdx.x * 64;
  turned[column][row] = transform_row(pixels[base + threadIdx.x] - 128.f, column);
  __syncthreads();
  coefficients[base + column * 8 + row] = transform_row(turned[row][column], column);
}

void forward_dct(const uint8_t* pixels, int blocks, float* coefficients) {
  float basis[8][8];
  for (int u = 0; u < 8; u++)
    for (int k = 0; k < 8; k++)
      basis[u][k] = (u ? 0.5f : 0.35355339f) * cosf((2 * k + 1) * u * 3.14159265f / 16);
  cudaMemcpyToSymbol(c_basis, basis, sizeof basis);
  dct_kernel<<<blocks, 64>>>(pixels, coefficients);
}
