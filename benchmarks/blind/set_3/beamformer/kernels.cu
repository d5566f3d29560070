#include <cuda_runtime.h>

#define FOR_EACH_HALF(d) for (int d = warpSize >> 1; d > 0; d >>= 1)

struct Array {
  const float* samples;
  const int* delay;
  int channels, length;
};

__global__ void delay_and_sum(Array a, float* beams) {
  extern __shared__ float per_warp[];
  const int beam = blockIdx.y, t = blockIdx.x;
  float acc = 0.f;
  for (int c = threadIdx.x; c < a.channels; c += blockDim.x) {
    const int at = t - a.delay[beam * a.channels + c];
    if (at >= 0) acc += a.samples[c * a.length + at];
  }
  FOR_EACH_HALF(d) acc += __shfl_down_sync(0xffffffff, acc, d);
  if (threadIdx.x % warpSize == 0) per_warp[threadIdx.x / warpSize] = acc;
  __syncthreads();
  if (threadIdx.x != 0) return;
  for (int w = 1; w < blockDim.x / warpSize; w++) acc += per_warp[w];
  beams[beam * a.length + t] = acc / a.channels;
}

void form_beams(Array a, int count, float* beams) {
  const int threads = a.channels > 128 ? 256 : 128;
  const size_t shared = threads / 32 * sizeof(float);
  delay_and_sum<<<dim3(a.length, count), threads, shared>>>(a, beams);
}
