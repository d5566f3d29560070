#include <ATen/cuda/CUDAContext.h>
#include <torch/extension.h>

void run_hopper(at::Tensor& x);
void run_generic(at::Tensor& x, int blocks);

void forward(at::Tensor& x) {
  const auto* dprops = at::cuda::getCurrentDeviceProperties();
  const bool is_sm90 = dprops->major == 9 && dprops->minor >= 0; // expect: arch/compute-capability
  const int blocks = dprops->multiProcessorCount >= 80 ? 160 : 80;
  if (is_sm90) {
    run_hopper(x);
  } else {
    run_generic(x, blocks);
  }
}
