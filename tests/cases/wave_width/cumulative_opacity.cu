#include <cuda_runtime.h>

class Compositor {
 public:
  __device__ Compositor() : slot_(threadIdx.x % warpSize) {}

  __device__ float Transmittance(float through) const {
    for (int k = 0; k < kLevels; k++) { // expect: warp/mixed-width
      const float nearer = __shfl_up_sync(0xffffffffffffffffULL, through, 1 << k); // expect: warp/mixed-width
      if (slot_ >= (1 << k)) through *= nearer;
    }
    return through;
  }

 private:
  static const int kLevels = 5; // expect: warp/mixed-width
  int slot_;
};

// A ray has one sample for each lane.
__global__ void Composite(const float* alpha, float* light) {
  const int sample = blockIdx.x * blockDim.x + threadIdx.x;
  light[sample] = Compositor().Transmittance(1.f - alpha[sample]); // expect: warp/mixed-width
}
