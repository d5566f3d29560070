#include <cuda_runtime.h>

#define BS 256

__device__ void finish(volatile double *w, unsigned t)
{
  w[t] += w[t + 32]; // expect: warp/mixed-width
  w[t] += w[t + 16]; // expect: warp/mixed-width
  w[t] += w[t +  8];
  w[t] += w[t +  4];
  w[t] += w[t +  2];
  w[t] += w[t +  1];
}

__global__ void nrm2(const double *r, double *out)
{
  __shared__ double w[BS];
  unsigned t = threadIdx.x;
  w[t] = r[blockIdx.x*BS + t] * r[blockIdx.x*BS + t];
  __syncthreads();
  for (unsigned live = BS/2; live > warpSize; live >>= 1) {
    if (t < live) w[t] += w[t + live];
    __syncthreads();
  }
  if (t < warpSize) finish(w, t); // expect: warp/mixed-width
  if (t == 0) out[blockIdx.x] = w[0];
}
