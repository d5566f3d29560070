#include <cuda/pipeline> // expect: library/missing-api

__global__ void smooth(const float* in, float* out) {
  __shared__ float line[256];
  const int i = blockIdx.x * 256 + threadIdx.x;
  auto pipe = cuda::make_pipeline(); // expect: library/missing-api
  pipe.producer_acquire(); // expect: library/missing-api
  cuda::memcpy_async(&line[threadIdx.x], &in[i], sizeof(float), pipe); // expect: library/missing-api
  pipe.producer_commit(); // expect: library/missing-api
  pipe.consumer_wait(); // expect: library/missing-api
  __syncthreads();
  out[i] = 0.5f * (line[threadIdx.x] + line[(threadIdx.x + 1) % 256]);
  pipe.consumer_release(); // expect: library/missing-api
}
