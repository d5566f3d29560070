// Known answers for W = 32 and W = 64, by CUDA's rules and by HIP's. test_executor.py says what each argument does.
#ifdef __HIP_PLATFORM_AMD__
#include <hip/hip_cooperative_groups.h>
#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>
#if !defined(__HIP__) || !defined(__HIPCC__) || !__HIP_DEVICE_COMPILE__ || defined(__gfx942__) == defined(__gfx1250__)
#error AMD's macros are wrong
#endif
#ifdef __GFX9__
constexpr int W = 64;
#else
constexpr int W = 32;
#endif
constexpr auto FULL = ~0ull;
#else
#include <cooperative_groups.h>
constexpr int W = warpSize;
constexpr auto FULL = ~0u;
#endif
#include <cstdio>
namespace cg = cooperative_groups;
typedef unsigned long long u64;
constexpr u64 ALL = W == 64 ? ~0ull : 0xffffffffull;
int checks, failures;
#define EQ(a, b) do { u64 x_ = (a), y_ = (b); checks++; if (x_ != y_ && failures++ < 20) printf("line %d thread %d: %llx != %llx\n", __LINE__, threadIdx.x, x_, y_); } while (0)
__global__ void shuffles() {
  int t = threadIdx.x, l = t % W;
  EQ(__shfl_sync(FULL, t, 0), t - l);
  EQ(__shfl_sync(FULL, t, 35), t - l + (W == 64 ? 35 : 3));
  EQ(__shfl_sync(FULL, t, 9, 8), t / 8 * 8 + 1);
  EQ(__shfl_up_sync(FULL, t, 3), l < 3 ? t : t - 3);
  EQ(__shfl_down_sync(FULL, t, 3, 16), t % 16 > 12 ? t : t + 3);
  EQ(__shfl_xor_sync(FULL, t, 32), W == 64 ? t ^ 32 : t);
  EQ(__shfl_xor_sync(FULL, t, 8, 8), t & ~8);
  EQ(__shfl_xor(t + 0.5, 1) * 2, (t ^ 1) * 2 + 1);
  EQ(__ballot_sync(FULL, t & 1), ALL & 0xaaaaaaaaaaaaaaaa);
  EQ(__popc(__ballot_sync(FULL, 1)), 32);
  EQ(__match_any_sync(FULL, t % 4), ALL & 0x1111111111111111ull << t % 4);
  EQ(__all_sync(FULL, t < 32), W == 32 && t < 32);
  EQ(__any_sync(FULL, t == 40), W == 32 ? t / 32 == 1 : t < 64);
  EQ(__reduce_add_sync(FULL, l), W * (W - 1) / 2);
  EQ(__syncthreads_count(t % 4 == 0), 32);
  auto tile = cg::tiled_partition<16>(cg::this_thread_block());
  EQ(tile.ballot(t % 16 == 2), 4);
  EQ(tile.shfl(t, 3), t / 16 * 16 + 3);
#ifndef __HIP_PLATFORM_AMD__
  EQ(cg::reduce(tile, t, cg::plus<int>()), t / 16 * 256 + 120);
#endif
}
__device__ u64 active() { return __activemask(); }
__global__ void divergence() {
  int l = threadIdx.x % W;
  if (l & 1) EQ(active(), ALL & 0xaaaaaaaaaaaaaaaa); else EQ(active(), ALL & 0x5555555555555555);
  EQ(active(), ALL);
  for (int i = 0; i < l; i++) EQ(active(), ALL & ~0ull << (i + 1));
  EQ(active(), ALL);
  for (int i = 0; i < 4; i++) { EQ(active(), ALL); if (l == i) EQ(active(), 1 << i); }
  for (int i = 0; i < 4; i++) if (l % 4 == i) EQ(active(), ALL & 0x1111111111111111ull << i);
  int i = 0;
  while (i < 3) { EQ(active(), ALL); if (l == i++) continue; EQ(active(), ALL & ~(1ull << (i - 1))); }
  if (l >= 5) return;
  EQ(active(), 31);
}
__global__ void partial() {
  int t = threadIdx.y * blockDim.x + threadIdx.x;
  EQ(__activemask(), W == 64 ? (1ull << 40) - 1 : t < 32 ? 0xffffffff : 0xff);
  int v = __shfl_down(1, 1);
  if (W == 64) EQ(v, t != 39);
}
template <class T> __global__ void memory(int* unused) {
  __shared__ T fixed[64];
  extern __shared__ T sized[];
  int t = threadIdx.x;
  EQ(fixed[t] > 1000000 && sized[t] > 1000000, 1);
  fixed[t] = sized[t] = t;
  __syncthreads();
  volatile T* v = fixed;
  if (t < 32) { v[t] += v[t + 32]; v[t] += v[t + 16]; v[t] += v[t + 8]; v[t] += v[t + 4]; v[t] += v[t + 2]; v[t] += v[t + 1]; }
  __syncthreads();
  EQ(fixed[0] + sized[63 - t], 2016 + 63 - t);
}
__global__ void handoff(volatile int* flag) { if (threadIdx.x == 127) *flag = 1; if (threadIdx.x == 0) while (!*flag) {} }
__global__ void stuck() { if (threadIdx.x < 16) __syncwarp(); __syncthreads(); }
#ifdef __HIP_PLATFORM_AMD__
template <class A, class B> __global__ void amd(A* out, B value) {
  int t = threadIdx.x, l = t % W;
  static_assert(sizeof(__ballot(1)) == 8 && sizeof(__activemask()) == 8);
  EQ(warpSize, W);
  EQ(__builtin_amdgcn_wavefrontsize(), W);
  EQ(__lane_id(), l);
  EQ(__builtin_amdgcn_mbcnt_hi(-1, __builtin_amdgcn_mbcnt_lo(-1, 0)), l);
  EQ(__builtin_amdgcn_ds_bpermute(4 * (l ^ 1), t), t ^ 1);
  EQ(__shfl_down(t, 33), l + 33 < W ? t + 33 : t);
  EQ(__match_any(t % 2), ALL & 0x5555555555555555ull << t % 2);
  EQ(__ballot_sync(0xffffull << (l & 48), t & 1), 0xaaaaull << (l & 48));
  EQ(__popc(1) - 2 > 0, 1);
  if (l & 1) {
    EQ(__lanemask_lt(), 0xaaaaaaaaaaaaaaaa & ((1ull << l) - 1));
    EQ(__lanemask_gt(), ALL & 0xaaaaaaaaaaaaaaaa & ~1ull << l);
    EQ(__builtin_amdgcn_readfirstlane(t), t - l + 1);
    EQ(__all(t & 1) && !__any(l == 0), 1);
    EQ(__shfl(7, 0), 0);
    __syncwarp();
    __syncwarp(__activemask());
  }
  out[t] = t + value;
  __builtin_amdgcn_wave_barrier();
  EQ(out[t ^ 1], (t ^ 1) + value);
#if REJECT == 1
  __shfl_sync(0xffffffff, t, 0);
#elif REJECT == 2
  __syncwarp(0xffffffff);
#elif REJECT == 3
  constexpr int size = warpSize;
#elif REJECT == 4
  __match_any(char(t));
#endif
}
__global__ void bad_mask(char which) {
  if (which == '1' && threadIdx.x < 16) __any_sync(FULL, 1);           // Names inactive lanes.
  if (which == '2') __shfl_sync(0xffffull, 1, 0);                      // Leaves out active lanes.
  if (which == '3') __ballot_sync(0ull, 1);                            // Is zero.
  if (which == '4') __all_sync(threadIdx.x ? FULL : 1ull, 1);          // Overlaps another mask.
  if (which == '5') __syncwarp(FULL);                                  // Is not cut to 32 bits.
}
void hip_only(char which) {
  int *out, back[128], size;
  hipDeviceProp_t device;
  bad_mask<<<1, W>>>(which);
  EQ(hipMalloc(&out, sizeof back), hipSuccess);
  hipLaunchKernelGGL(HIP_KERNEL_NAME(amd<int, int>), dim3(1), dim3(128), 0, 0, out, 5);
  EQ(hipGetLastError(), hipSuccess);
  amd<<<1, dim3(64, 17)>>>(out, 6);
  EQ(hipGetLastError(), hipErrorInvalidConfiguration);
  hipMemcpy(back, out, sizeof back, hipMemcpyDeviceToHost);
  EQ(back[127], 132);
  hipGetDeviceProperties(&device, 0);
  hipDeviceGetAttribute(&size, hipDeviceAttributeWarpSize, 0);
  EQ(device.warpSize + size, 2 * W);
  hipFree(out);
}
#else
void hip_only(char) {}
#endif
template <class T> __global__ void add(T* total, char small, double large) { atomicAdd(total, small + large); }
void untyped_launches() {
  int total = 0, *at = &total;
  char small = 1;
  double large = 2;
  void* args[] = {&at, &small, (void*)&large};
  cudaLaunchKernel((const void*)add<int>, 2, 5, args);
  EQ(total, 30);
  cudaGraph_t graph;
  cudaGraphExec_t exec;
  cudaGraphNode_t node;
  cudaKernelNodeParams params = {reinterpret_cast<void*>(&add<int>), 1, 4, 0, args};
  cudaGraphCreate(&graph, 0);
  cudaGraphAddKernelNode(&node, graph, nullptr, 0, &params);
  large = 100;
  cudaGraphInstantiate(&exec, graph, 0);
  EQ(total, 30);
  cudaGraphLaunch(exec, 0);
  EQ(total, 42);
}
int main(int argc, char** argv) {
  int flag = 0;
  if (argc > 1 && argv[1][0] == 'b') stuck<<<1, 32>>>();
  hip_only(argc > 1 ? argv[1][0] : 0);
  untyped_launches();
  shuffles<<<2, 128>>>();
  divergence<<<1, 128>>>();
  partial<<<1, dim3(8, 5)>>>();
  if (argc < 9) memory<int><<<3, 64, 64 * sizeof(int)>>>(NULL);
  handoff<<<1, 128>>>(&flag);
  printf("%d checks, %d failures\n", checks, failures);
  return failures != 0;
}
