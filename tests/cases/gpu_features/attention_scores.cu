#include <cuda_runtime.h>
#include <cassert>

__global__ void attention_scores(const float* q, const float* k, float* scores, int dim) {
#if __CUDA_ARCH__ >= 700 // expect: arch/code-compiled-out
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float acc = 0.f;
  for (int d = 0; d < dim; ++d) acc += q[d] * k[i * dim + d];
  scores[i] = acc;
#endif
}

__global__ void scale_scores(float* scores, float factor) {
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ < 800 // expect: arch/unsupported-branch
  assert(false);
#else
  scores[blockIdx.x * blockDim.x + threadIdx.x] *= factor;
#endif
}

void score(const float* q, const float* k, float* scores, int keys, int dim) {
  attention_scores<<<keys / 128, 128>>>(q, k, scores, dim);
  scale_scores<<<keys / 128, 128>>>(scores, 1.f / sqrtf((float)dim));
}
