#include <cuda_runtime.h>

struct Params { float gain; int count; };

template <class Op>
__global__ void __launch_bounds__(128, 2) apply(float *x, Op op) {
    register float v = x[threadIdx.x]; // expect: arch/register-keyword
    int registers = 4;
    x[threadIdx.x] = op.template scaled<2>(v) * registers;
}

__global__ void amplify(const __grid_constant__ Params p, float *x) { // expect: arch/nvcc-attribute
    if (threadIdx.x < p.count) x[threadIdx.x] *= p.gain;
}

__global__ void __launch_bounds__(256, 1, 2) mute(float *x) { // expect: arch/nvcc-attribute
    x[threadIdx.x] = 0;
}
