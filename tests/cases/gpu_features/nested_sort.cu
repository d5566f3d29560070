#include <cuda_runtime.h>

__global__ void sort_range(int* data, int left, int right);

__device__ void descend(int* data, int left, int right) {
  if (left < right) sort_range<<<1, 1>>>(data, left, right); // expect: arch/device-launch
}

__global__ void sort_range(int* data, int left, int right) {
  int split = left;
  for (int i = left; i <= right; ++i) {
    if (data[i] <= data[right]) { int t = data[i]; data[i] = data[split]; data[split++] = t; }
  }
  descend(data, left, split - 2);
  descend(data, split, right);
}

void sort(int* data, int n) {
  auto start = [&] { sort_range<<<1, 1>>>(data, 0, n - 1); };
  start();
}
