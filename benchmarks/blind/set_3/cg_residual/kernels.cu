#include <cuda_runtime.h>

template <unsigned Threads> __device__ void finish(volatile double* s, unsigned t) {
  if (Threads >= 64) { s[t] += s[t + 32]; __syncwarp(); }
  for (int d = 16; d > 0; d >>= 1) {
    const double v = s[t] + s[t + d];
    __syncwarp();
    s[t] = v;
    __syncwarp();
  }
}

template <unsigned Threads> __global__ void advance(double* x, double* r, const double* p, const double* ap, double alpha, int n, double* rho) {
  __shared__ double s[Threads];
  const unsigned t = threadIdx.x;
  double acc = 0;
  for (int i = blockIdx.x * Threads + t; i < n; i += gridDim.x * Threads) {
    x[i] += alpha * p[i];
    const double v = r[i] -= alpha * ap[i];
    acc += v * v;
  }
  s[t] = acc;
  __syncthreads();
  for (unsigned half = Threads / 2; half > 32; half >>= 1) {
    if (t < half) s[t] += s[t + half];
    __syncthreads();
  }
  if (t < 32) finish<Threads>(s, t);
  if (t == 0) atomicAdd(rho, s[0]);
}

void cg_advance(double* x, double* r, const double* p, const double* ap, double alpha, int n, double* rho) {
  cudaMemset(rho, 0, sizeof(double));
  if (n < 256) advance<64><<<2, 64>>>(x, r, p, ap, alpha, n, rho);
  else advance<256><<<4, 256>>>(x, r, p, ap, alpha, n, rho);
}
