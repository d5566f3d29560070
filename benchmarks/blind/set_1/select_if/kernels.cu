#include <cuda_runtime.h>
#include <cstdint>

template <int N> struct WarpTraits;
template <> struct WarpTraits<32> {
  using Mask = uint32_t;
  static __device__ int count(Mask m) { return __popc(m); }
};
template <> struct WarpTraits<64> {
  using Mask = uint64_t;
  static __device__ int count(Mask m) { return __popcll(m); }
};

template <int W, class Pred> __global__ void select_kernel(const int* in, int n, int* out, int* selected, Pred keep) {
  using Traits = WarpTraits<W>;
  using Mask = typename Traits::Mask;
  const int i = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x % W;
  const bool mine = i < n && keep(in[i]);
  const Mask votes = __ballot_sync(~Mask(0), mine);
  int start = 0;
  if (lane == 0) start = atomicAdd(selected, Traits::count(votes));
  start = __shfl_sync(~Mask(0), start, 0);
  if (mine) out[start + Traits::count(votes & ((Mask(1) << lane) - 1))] = in[i];
}

struct Above {
  int limit;
  __device__ bool operator()(int v) const { return v > limit; }
};

// The order of the output is unspecified.
void select_above(const int* in, int n, int limit, int* out, int* selected) {
  int width = 0;
  cudaDeviceGetAttribute(&width, cudaDevAttrWarpSize, 0);
  cudaMemset(selected, 0, sizeof(int));
  const int blocks = (n + 255) / 256;
  if (width == 64) select_kernel<64><<<blocks, 256>>>(in, n, out, selected, Above{limit});
  else select_kernel<32><<<blocks, 256>>>(in, n, out, selected, Above{limit});
}
