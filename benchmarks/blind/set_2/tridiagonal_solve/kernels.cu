#include <cuda_runtime.h>

constexpr int kUnknowns = 32;

struct Equation {
  float a, b, c, d;
};

template <class Move> __device__ Equation fetch(Equation e, bool exists, Move move) {
  const Equation other{move(e.a), move(e.b), move(e.c), move(e.d)};
  return exists ? other : Equation{0.f, 1.f, 0.f, 0.f};
}

// Parallel cyclic reduction.
__global__ void pcr(const Equation* systems, int count, float* x) {
  const int id = blockIdx.x * blockDim.x + threadIdx.x, i = id % kUnknowns;
  if (id / kUnknowns >= count) return;
  Equation e = systems[id];
  for (int s = 1; s < kUnknowns; s *= 2) {
    const Equation lo = fetch(e, i >= s, [s](float v) { return __shfl_up_sync(0xffffffff, v, s); });
    const Equation hi = fetch(e, i + s < kUnknowns, [s](float v) { return __shfl_down_sync(0xffffffff, v, s); });
    const float p = -e.a / lo.b, q = -e.c / hi.b;
    e = {p * lo.a, e.b + p * lo.c + q * hi.a, q * hi.c, e.d + p * lo.d + q * hi.d};
  }
  x[id] = e.d / e.b;
}

void solve_tridiagonal(const Equation* systems, int count, float* x) {
  pcr<<<(count + 3) / 4, 4 * kUnknowns>>>(systems, count, x);
}
