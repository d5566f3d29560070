#include <cuda_runtime.h>

struct Coo3 {
  const int *i, *j, *k;
  const float* value;
  int nonzeros;
};

__global__ void mttkrp_kernel(Coo3 t, const float* b, const float* c, int rank, float* out) {
  const int lane = threadIdx.x & 31, r = blockIdx.y;
  const int e = blockIdx.x * blockDim.x + threadIdx.x;
  const bool live = e < t.nonzeros;
  const int slice = live ? t.i[e] : -1;
  float v = live ? t.value[e] * b[t.j[e] * rank + r] * c[t.k[e] * rank + r] : 0.f;
  for (int d = 1; d < 32; d *= 2) {
    const float other = __shfl_up_sync(0xffffffff, v, d);
    const int other_slice = __shfl_up_sync(0xffffffff, slice, d);
    if (lane >= d && other_slice == slice) v += other;
  }
  const int next = __shfl_down_sync(0xffffffff, slice, 1);
  if (live && (lane == 31 || next != slice)) atomicAdd(out + slice * rank + r, v);
}

// The entries are sorted by their first index.
void mttkrp(Coo3 t, int slices, const float* b, const float* c, int rank, float* out) {
  cudaMemset(out, 0, sizeof(float) * slices * rank);
  if (t.nonzeros == 0) return;
  const dim3 grid((t.nonzeros + 127) / 128, rank);
  mttkrp_kernel<<<grid, 128>>>(t, b, c, rank, out);
}
