#include <cuda_runtime.h>

__device__ float overlap(float4 a, float4 b) {
  const float w = fmaxf(fminf(a.z, b.z) - fmaxf(a.x, b.x), 0.f);
  const float h = fmaxf(fminf(a.w, b.w) - fmaxf(a.y, b.y), 0.f);
  const float both = w * h;
  return both / ((a.z - a.x) * (a.w - a.y) + (b.z - b.x) * (b.w - b.y) - both);
}

// Boxes are ordered by falling score.
__global__ void pair_kernel(const float4* boxes, int n, float limit, int words, unsigned* pairs) {
  const int i = blockIdx.y * blockDim.y + threadIdx.y;
  const int j = blockIdx.x * blockDim.x + threadIdx.x;
  const bool hit = i < j && j < n && overlap(boxes[i], boxes[j]) > limit;
  const unsigned word = __ballot_sync(0xffffffff, hit);
  if (threadIdx.x == 0 && i < n) pairs[i * words + blockIdx.x] = word;
}

__global__ void sweep_kernel(const unsigned* pairs, int n, int words, int* dropped) {
  for (int i = 0; i < n; i++) {
    if (!dropped[i])
      for (int j = threadIdx.x; j < n; j += blockDim.x)
        if (pairs[i * words + j / 32] >> (j % 32) & 1) dropped[j] = 1;
    __syncthreads();
  }
}

void suppress_boxes(const float4* boxes, int n, float limit, unsigned* pairs, int* dropped) {
  const int words = (n + 31) / 32;
  cudaMemset(dropped, 0, n * sizeof(int));
  pair_kernel<<<dim3(words, (n + 3) / 4), dim3(32, 4)>>>(boxes, n, limit, words, pairs);
  sweep_kernel<<<1, 64>>>(pairs, n, words, dropped);
}
