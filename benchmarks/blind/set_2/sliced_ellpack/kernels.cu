#include <cuda_runtime.h>

struct SlicedMatrix {
  static constexpr int slice_height = 32;
  int rows, width;
  int* columns;
  float* values;
};

__global__ void fill_slices(SlicedMatrix m, const int* columns, const float* values) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= m.rows) return;
  const int slice = row / m.slice_height;
  for (int k = 0; k < m.width; k++) {
    const int at = (slice * m.width + k) * m.slice_height + row % m.slice_height;
    m.columns[at] = columns[row * m.width + k];
    m.values[at] = values[row * m.width + k];
  }
}

__global__ void multiply(SlicedMatrix m, const float* x, float* y) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= m.rows) return;
  int at = row / warpSize * warpSize * m.width + row % warpSize;
  float sum = 0.f;
  for (int k = 0; k < m.width; k++, at += warpSize) sum += m.values[at] * __ldg(x + m.columns[at]);
  y[row] = sum;
}

void convert_and_multiply(SlicedMatrix m, const int* columns, const float* values, const float* x, float* y) {
  const int blocks = (m.rows + 127) / 128;
  fill_slices<<<blocks, 128>>>(m, columns, values);
  multiply<<<blocks, 128>>>(m, x, y);
}
