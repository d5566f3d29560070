#include <cuda_runtime.h>

struct Detector {
  int guard, window;
  float factor;
  __device__ bool fires(const float* power, int bins, int b) const {
    float noise = 0.f;
    int cells = 0;
    for (int d = guard + 1; d <= guard + window; d++) {
      if (b - d >= 0) noise += power[b - d], cells++;
      if (b + d < bins) noise += power[b + d], cells++;
    }
    return power[b] * cells > factor * noise;
  }
};

__global__ void detect(Detector det, const float* power, int bins, float* strongest) {
  const float* pulse = power + blockIdx.y * bins;
  const int b = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned in_range = __ballot_sync(0xffffffff, b < bins);
  if (b >= bins) return;
  const int echo = det.fires(pulse, bins, b) ? __float_as_int(pulse[b]) : 0;
  const int peak = __reduce_max_sync(in_range, echo);
  if ((threadIdx.x & 31) == __ffs(in_range) - 1) atomicMax((int*)strongest + blockIdx.y, peak);
}

void strongest_echoes(Detector det, const float* power, int pulses, int bins, float* strongest) {
  cudaMemset(strongest, 0, pulses * sizeof(float));
  detect<<<dim3((bins + 127) / 128, pulses), 128>>>(det, power, bins, strongest);
}
