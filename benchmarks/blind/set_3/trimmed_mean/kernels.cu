#include <cuda_runtime.h>
#include <cfloat>

template <int N> __device__ float sort_across(float v, int rank) {
#pragma unroll
  for (int round = 0; round < N; round++) {
    const int mate = (rank + round) % 2 == 0 ? rank + 1 : rank - 1;
    const bool paired = mate >= 0 && mate < N;
    const float other = __shfl_sync(0xffffffff, v, paired ? mate : rank, N);
    v = mate > rank ? fminf(v, other) : fmaxf(v, other);
  }
  return v;
}

template <int N> __global__ void stack_kernel(const float* exposures, int count, int pixels, int trim, float* out) {
  const int rank = threadIdx.x % N, pixel = (blockIdx.x * blockDim.x + threadIdx.x) / N;
  float v = pixel < pixels && rank < count ? exposures[rank * pixels + pixel] : FLT_MAX;
  v = sort_across<N>(v, rank);
  float kept = pixel < pixels && rank >= trim && rank < count - trim ? v : 0.f;
  for (int d = N / 2; d; d /= 2) kept += __shfl_down_sync(0xffffffff, kept, d, N);
  if (rank == 0 && pixel < pixels) out[pixel] = kept / (count - 2 * trim);
}

template <int N> static void run(const float* exposures, int count, int pixels, int trim, float* out) {
  stack_kernel<N><<<(pixels * N + 127) / 128, 128>>>(exposures, count, pixels, trim, out);
}

bool stack_exposures(const float* exposures, int count, int pixels, int trim, float* out) {
  if (count > 32 || 2 * trim >= count) return false;
  if (count <= 8) run<8>(exposures, count, pixels, trim, out);
  else run<32>(exposures, count, pixels, trim, out);
  return true;
}
