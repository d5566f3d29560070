#include <cuda_runtime.h>

constexpr int kLanes = 32;
constexpr int kHeadDim = 32;
constexpr int kHeadsPerBlock = 4;

struct AttentionParams {
  const float *q, *k, *v;
  float* out;
  int heads, seq_len;
  float scale;
};

template <class Op> __device__ float butterfly(float x, Op op) {
  for (int m = kLanes / 2; m; m /= 2) x = op(x, __shfl_xor_sync(~0u, x, m));
  return x;
}

__global__ void decode_kernel(AttentionParams p) {
  const int lane = threadIdx.x % kLanes;
  const int head = blockIdx.x * kHeadsPerBlock + threadIdx.x / kLanes;
  if (head >= p.heads) return;
  const float* keys = p.k + head * p.seq_len * kHeadDim;
  const float* values = p.v + head * p.seq_len * kHeadDim;
  float peak = -1e30f, denom = 0.f, acc = 0.f;
  for (int t0 = 0; t0 < p.seq_len; t0 += kLanes) {
    float score = -1e30f;
    if (t0 + lane < p.seq_len) {
      score = 0.f;
      for (int d = 0; d < kHeadDim; ++d) score += p.q[head * kHeadDim + d] * keys[(t0 + lane) * kHeadDim + d];
      score *= p.scale;
    }
    const float next = fmaxf(peak, butterfly(score, [](float a, float b) { return fmaxf(a, b); }));
    const float decay = __expf(peak - next), weight = __expf(score - next);
    denom = denom * decay + butterfly(weight, [](float a, float b) { return a + b; });
    acc *= decay;
    const int count = min(kLanes, p.seq_len - t0);
    for (int j = 0; j < count; ++j) acc += __shfl_sync(~0u, weight, j) * values[(t0 + j) * kHeadDim + lane];
    peak = next;
  }
  p.out[head * kHeadDim + lane] = acc / denom;
}

void decode_attention(const float* q, const float* k, const float* v, float* out, int heads, int seq_len) {
  AttentionParams p{q, k, v, out, heads, seq_len, 1.f / sqrtf(kHeadDim)};
  decode_kernel<<<(heads + kHeadsPerBlock - 1) / kHeadsPerBlock, kHeadsPerBlock * kLanes>>>(p);
}
