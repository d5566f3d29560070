#include <cuda_runtime.h>

// Replaces each missing sample with the last one that was present in its series.
struct Series {
  float* samples;
  const unsigned char* present;
  int count, length;
};

__device__ inline int highest_lane(unsigned long long lanes) { return 31 - __clz(lanes); }

__global__ void fill_kernel(Series s, float initial) {
  const int lane = threadIdx.x, series = blockIdx.x;
  float* row = s.samples + series * s.length;
  float last = initial;
  for (int t0 = 0; t0 < s.length; t0 += warpSize) {
    const int t = t0 + lane;
    const bool have = t < s.length && s.present[series * s.length + t];
    const float own = have ? row[t] : 0.f;
    const unsigned long long upto = __ballot_sync(0xffffffff, have) & ((2ull << lane) - 1);
    const float found = __shfl_sync(0xffffffff, own, upto ? highest_lane(upto) : lane);
    const float value = upto ? found : last;
    if (t < s.length) row[t] = value;
    last = __shfl_sync(0xffffffff, value, warpSize - 1);
  }
}

void forward_fill(Series s, float initial, int device) {
  cudaDeviceProp props;
  cudaGetDeviceProperties(&props, device);
  fill_kernel<<<s.count, props.warpSize>>>(s, initial);
}
