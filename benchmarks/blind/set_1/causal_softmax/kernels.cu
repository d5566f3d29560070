#include <cuda_runtime.h>
#include <cfloat>

struct MaxOp {
  __device__ float operator()(float a, float b) const { return fmaxf(a, b); }
};
struct SumOp {
  __device__ float operator()(float a, float b) const { return a + b; }
};

template <class Op> __device__ float warp_all_reduce(float v) {
  for (int d = warpSize / 2; d > 0; d /= 2) v = Op()(v, __shfl_down_sync(0xffffffff, v, d));
  return __shfl_sync(0xffffffff, v, 0);
}

__global__ void causal_softmax_kernel(const float* scores, float* probs, int seq) {
  const int row = blockIdx.x * blockDim.y + threadIdx.y;
  if (row >= seq) return;
  const float* in = scores + row * seq;
  float top = -FLT_MAX, total = 0.f;
  for (int c = threadIdx.x; c <= row; c += blockDim.x) top = fmaxf(top, in[c]);
  top = warp_all_reduce<MaxOp>(top);
  for (int c = threadIdx.x; c <= row; c += blockDim.x) total += expf(in[c] - top);
  total = warp_all_reduce<SumOp>(total);
  for (int c = threadIdx.x; c < seq; c += blockDim.x) probs[row * seq + c] = c <= row ? expf(in[c] - top) / total : 0.f;
}

static const cudaDeviceProp& current_device() {
  static cudaDeviceProp prop;
  int id = 0;
  cudaGetDevice(&id);
  cudaGetDeviceProperties(&prop, id);
  return prop;
}

void causal_softmax(const float* scores, float* probs, int seq) {
  const int width = current_device().warpSize;
  dim3 block(width, 128 / width);
  causal_softmax_kernel<<<(seq + block.y - 1) / block.y, block>>>(scores, probs, seq);
}
