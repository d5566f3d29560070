#include <cuda_runtime.h>

// Solves many diagonally dominant systems of order 32 or less, one row per thread.
struct SolverOptions {
  int max_sweeps = 50;
  float tolerance = 1e-2f;
};

constexpr int kOrder = 32;
constexpr int kSystemsPerBlock = 2;

__global__ void jacobi_kernel(const float* a, const float* b, float* x, int* sweeps, int order, int batch, SolverOptions opt) {
  const int sys = blockIdx.x * kSystemsPerBlock + threadIdx.x / kOrder;
  const int r = threadIdx.x % kOrder;
  if (sys >= batch) return;
  const bool active = r < order;
  const float* row = a + (sys * order + (active ? r : 0)) * order;
  const float rhs = active ? b[sys * order + r] : 0.f;
  float value = 0.f, change;
  int sweep = 0;
  do {
    float rest = rhs;
    for (int c = 0; c < order; ++c) {
      const float xc = __shfl_sync(0xffffffff, value, c, kOrder);
      if (c != r) rest -= row[c] * xc;
    }
    const float next = active ? rest / row[r] : 0.f;
    change = fabsf(next - value);
    value = next;
  } while (++sweep < opt.max_sweeps && __any_sync(0xffffffff, change > opt.tolerance));
  if (active) x[sys * order + r] = value;
  if (r == 0) sweeps[sys] = sweep;
}

void solve_batched(const float* a, const float* b, float* x, int* sweeps, int order, int batch, SolverOptions opt = {}) {
  const int blocks = (batch + kSystemsPerBlock - 1) / kSystemsPerBlock;
  jacobi_kernel<<<blocks, kSystemsPerBlock * kOrder>>>(a, b, x, sweeps, order, batch, opt);
}
