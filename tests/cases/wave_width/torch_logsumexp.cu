#include <ATen/ATen.h>
#include <ATen/cuda/CUDAContext.h>
#include <ATen/cuda/DeviceUtils.cuh>

namespace {

template <typename scalar_t>
__global__ void logsumexp_kernel(const scalar_t* input, scalar_t* output, int64_t classes) {
  const int64_t sample = blockIdx.x;
  scalar_t sum = 0;
  for (int64_t c = threadIdx.x; c < classes; c += C10_WARP_SIZE) {
    sum += ::exp(input[sample * classes + c]);
  }
  for (int delta = 16; delta > 0; delta >>= 1) { // expect: warp/mixed-width
    sum += WARP_SHFL_DOWN(sum, delta); // expect: warp/mixed-width
  }
  if (threadIdx.x == 0) {
    output[sample] = ::log(sum);
  }
}

} // namespace

void logsumexp(const at::Tensor& input, at::Tensor& output) {
  auto stream = at::cuda::getCurrentCUDAStream();
  logsumexp_kernel<float><<<input.size(0), at::cuda::warp_size(), 0, stream>>>(
      input.data_ptr<float>(), output.data_ptr<float>(), input.size(1));
}
