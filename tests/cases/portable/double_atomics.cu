#include <cuda_runtime.h>

__device__ inline float fetch(const float *p)
{
#if __CUDA_ARCH__ >= 350
    return __ldg(p);
#else
    return *p;
#endif
}

__device__ inline void accumulate(double *sum, double x)
{
#if __CUDA_ARCH__ < 600
    unsigned long long *bits = (unsigned long long *)sum, seen = *bits, wanted;
    do {
        wanted = seen;
        seen = atomicCAS(bits, wanted, __double_as_longlong(x + __longlong_as_double(wanted)));
    } while (wanted != seen);
#else
    atomicAdd(sum, x);
#endif
}

__global__ void deposit(const float *charge, const int *cell, double *rho)
{
    accumulate(rho + cell[threadIdx.x], fetch(charge + threadIdx.x));
}
