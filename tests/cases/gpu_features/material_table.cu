#include <cuda_runtime.h>

#define HD __host__ __device__

__constant__ float d_stiffness[16];
float *h_stiffness;

struct Material {
    int id;
    HD void record(unsigned *uses) const {
#ifndef __CUDA_ARCH__ // expect: arch/host-path-on-device
        ++uses[id];
#else
        atomicInc(uses + id, ~0u);
#endif
    }
    HD float softness(float k) const {
#ifdef __CUDA_ARCH__
        return __fdividef(1.f, k);
#else
        return 1.f / k;
#endif
    }
};

__global__ void tally(const Material *m, unsigned *uses, float *out) {
    m[threadIdx.x].record(uses);
    out[threadIdx.x] = m[threadIdx.x].softness(d_stiffness[m[threadIdx.x].id]);
}
