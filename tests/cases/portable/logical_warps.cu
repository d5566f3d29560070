#include <cuda_runtime.h>

#define WARP_SIZE 32
#define QK 32

#ifdef __HIP_PLATFORM_AMD__
#define __shfl_xor_sync(mask, var, lanes, width) __shfl_xor(var, lanes, width)
#endif

struct block_q8 { float d; signed char qs[QK]; };

static __global__ void dot_q8(const block_q8 * w, const float * x, float * dst, const int nblocks) {
    const int row = blockIdx.x*blockDim.y + threadIdx.y;
    float tmp = 0.0f;
    for (int b = 0; b < nblocks; ++b) {
        tmp += w[row*nblocks + b].d * w[row*nblocks + b].qs[threadIdx.x] * x[b*QK + threadIdx.x];
    }
#pragma unroll
    for (int mask = WARP_SIZE/2; mask > 0; mask >>= 1) {
        tmp += __shfl_xor_sync(0xffffffff, tmp, mask, WARP_SIZE);
    }
    if (threadIdx.x == 0) {
        dst[row] = tmp;
    }
}

void mul_mat_vec_q8(const block_q8 * w, const float * x, float * dst, int nrows, int ncols) {
    const dim3 block_dims(WARP_SIZE, 4, 1);
    dot_q8<<<nrows/4, block_dims>>>(w, x, dst, ncols/QK);
}
