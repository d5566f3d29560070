#include <cuda_runtime.h>

template <class T, int Warps> struct Config {
  static constexpr int lanes = 32;
  static constexpr int threads = Warps * lanes;
  using value = T;
};

template <class T> __device__ T all_sum(T v) {
  for (int m = warpSize / 2; m >= 1; m /= 2) v += __shfl_xor_sync(0xffffffff, v, m);
  return v;
}

template <class C> __global__ void shrink(const typename C::value* x, const typename C::value* a, const int* adapter, int hidden, int rank, typename C::value* y) {
  using T = typename C::value;
  const int token = blockIdx.x, lane = threadIdx.x % C::lanes;
  const T* weights = a + (size_t)adapter[token] * rank * hidden;
  for (int r = threadIdx.x / C::lanes; r < rank; r += C::threads / C::lanes) {
    T acc = 0;
    for (int h = lane; h < hidden; h += C::lanes) acc += x[token * hidden + h] * weights[r * hidden + h];
    acc = all_sum(acc);
    if (lane == 0) y[token * rank + r] = acc;
  }
}

void lora_shrink(const float* x, const float* a, const int* adapter, int tokens, int hidden, int rank, float* y) {
  using C = Config<float, 4>;
  if (tokens == 0) return;
  shrink<C><<<tokens, C::threads>>>(x, a, adapter, hidden, rank, y);
}
