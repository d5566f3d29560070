#include <cuda_runtime.h>

enum { G = 32, LOG_G = 5, NT = 256 }; // expect: warp/mixed-width
static const unsigned long long EVERY = ~0ULL;

extern "C" __global__ void pair_energy(const double *e, double *per_block)
{
   __shared__ double acc[NT];
   acc[threadIdx.x] = 0;
   __syncthreads();
   double u = e[blockIdx.x*NT + threadIdx.x];
   for (int o = warpSize/2; o; o /= 2) u += __shfl_down_sync(EVERY, u, o);
   if ((threadIdx.x & (G-1)) == 0) acc[threadIdx.x >> LOG_G] = u; // expect: warp/mixed-width
   __syncthreads();
   if (threadIdx.x == 0) {
      double t = 0;
      for (int w = 0; w < NT; w++) t += acc[w];
      per_block[blockIdx.x] = t;
   }
}
