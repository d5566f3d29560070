#include <cuda_runtime.h>

// out[e] = dot(a[row[e]], b[col[e]]) for every stored entry e.
template <int GROUP>
__global__ void sddmm_kernel(const int* row, const int* col, const float* a, const float* b, float* out, int nnz, int dim) {
  const int gid = blockIdx.x * blockDim.x + threadIdx.x;
  const int e = gid / GROUP;
  const int sub = gid & (GROUP - 1);
  float acc = 0.f;
  if (e < nnz) {
    const float* lhs = a + row[e] * dim;
    const float* rhs = b + col[e] * dim;
    for (int k = sub; k < dim; k += GROUP) acc += lhs[k] * rhs[k];
  }
#pragma unroll
  for (int d = GROUP / 2; d >= 1; d /= 2) acc += __shfl_down_sync(0xffffffff, acc, d);
  if (sub == 0 && e < nnz) out[e] = acc;
}

#define LAUNCH_SDDMM(G) sddmm_kernel<G><<<(nnz * G + 127) / 128, 128>>>(row, col, a, b, out, nnz, dim)

void sddmm(const int* row, const int* col, const float* a, const float* b, float* out, int nnz, int dim) {
  if (nnz == 0) return;
  if (dim <= 8) {
    LAUNCH_SDDMM(4);
  } else if (dim <= 32) {
    LAUNCH_SDDMM(16);
  } else {
    LAUNCH_SDDMM(32);
  }
}
