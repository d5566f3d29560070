// Shuffles, votes, matches and barriers.
#pragma once
#include "language.h"

#define LANES_SHUFFLE(S)                                                                                            \
  template <class M, class T> LANES_INLINE T __shfl##S##_sync(M m, T v, int n, int width = LANES_WIDTH) {                 \
    using namespace lanes;                                                                                          \
    return from_bits<T>(meet(Shuffle, mask_of(m), bits(v), from##S(operand(n), width)));                            \
  }                                                                                                                 \
  template <class T> requires(sizeof(T) <= 8)                                                                       \
  LANES_INLINE T __shfl##S(T v, int n, int width = LANES_WIDTH) { return __shfl##S##_sync(lanes::Active{}, v, n, width); }
LANES_SHUFFLE() LANES_SHUFFLE(_up) LANES_SHUFFLE(_down) LANES_SHUFFLE(_xor)
template <class M> lanes::Mask __ballot_sync(M m, int p) { return lanes::meet(lanes::Ballot, lanes::mask_of(m), p != 0); }
template <class M> int __any_sync(M m, int p) { return __ballot_sync(m, p) != 0; }
template <class M> int __all_sync(M m, int p) { return __ballot_sync(m, !p) == 0; }
inline lanes::Mask __ballot(int p) { return __ballot_sync(lanes::Active{}, p); }
inline int __any(int p) { return __any_sync(lanes::Active{}, p); }
inline int __all(int p) { return __all_sync(lanes::Active{}, p); }
inline lanes::Mask __activemask() { return __ballot(1); }
template <class M, class T> lanes::Mask __match_any_sync(M m, T v) {
  static_assert(!lanes::kHip || (std::is_arithmetic_v<T> && sizeof(T) >= 4), "HIP matches numbers of 4 or 8 bytes.");
  return meet(lanes::Match, lanes::mask_of(m), lanes::bits(v));
}
template <class M, class T> lanes::Mask __match_all_sync(M m, T v, int* same) {
  lanes::Mask group = __ballot_sync(m, 1);
  return (*same = __match_any_sync(m, v) == group) ? group : 0;
}
#define LANES_REDUCE(N, E) \
  template <class M, class T> T __reduce_##N##_sync(M m, T v) { return lanes::fold(lanes::mask_of(m), v, [](T a, T b) { return E; }); }
LANES_REDUCE(add, a + b) LANES_REDUCE(min, a < b ? a : b) LANES_REDUCE(max, a > b ? a : b)
LANES_REDUCE(and, a & b) LANES_REDUCE(or, a | b) LANES_REDUCE(xor, a ^ b)
// HIP's __syncwarp, unlike its other functions, keeps the upper half of the mask in a wave of 32.
template <class M = std::conditional_t<lanes::kHip, lanes::Active, unsigned>>
void __syncwarp(M m = lanes::from_bits<M>(~0ull)) { lanes::meet(lanes::Sync, lanes::mask_of(m, ~0ull)); }
inline int __syncthreads_count(int p) { return lanes::meet(lanes::Barrier, 0, p != 0); }
inline int __syncthreads_or(int p) { return __syncthreads_count(p) != 0; }
inline int __syncthreads_and(int p) { return __syncthreads_count(!p) == 0; }
inline void __syncthreads() { lanes::meet(lanes::Barrier, 0); }
inline void __threadfence() {}
inline void __threadfence_block() {}

// What only AMD has.
#if LANES_HIP
inline unsigned __lane_id() { return lanes::lane(); }
inline lanes::u64 __ballot64(int p) { return __ballot(p); }
inline lanes::u64 __lanemask_eq() { return 1ull << __lane_id(); }
inline lanes::u64 __lanemask_lt() { return __activemask() & (__lanemask_eq() - 1); }  // Only active lanes, unlike PTX.
inline lanes::u64 __lanemask_gt() { return __activemask() & (~1ull << __lane_id()); }
template <class T> lanes::u64 __match_any(T v) { return __match_any_sync(lanes::Active{}, v); }
template <class T> lanes::u64 __match_all(T v, int* same) { return __match_all_sync(lanes::Active{}, v, same); }
inline unsigned __builtin_amdgcn_wavefrontsize() { return LANES_WIDTH; }
inline void __builtin_amdgcn_wave_barrier() { __syncwarp(); }
inline void __builtin_amdgcn_s_barrier() { __syncthreads(); }
inline void __builtin_amdgcn_fence(int, const char*, ...) {}
inline lanes::u64 __builtin_amdgcn_ballot_w64(bool p) { return __ballot(p); }
inline lanes::u64 __builtin_amdgcn_read_exec() { return __activemask(); }
inline int __builtin_amdgcn_ds_bpermute(int address, int v) { return __shfl(v, address >> 2); }
inline int __builtin_amdgcn_readlane(int v, int lane) { return __shfl(v, lane); }
inline int __builtin_amdgcn_readfirstlane(int v) { return __shfl(v, __builtin_ctzll(__activemask())); }
inline unsigned __builtin_amdgcn_mbcnt_lo(unsigned m, unsigned n) { return n + __builtin_popcount(m & (__lanemask_eq() - 1)); }
inline unsigned __builtin_amdgcn_mbcnt_hi(unsigned m, unsigned n) { return n + __builtin_popcount(m & (__lanemask_eq() - 1) >> 32); }
#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define HIP_SYMBOL(name) name
#define hipLaunchKernelGGL(kernel, grid, block, shared, stream, ...) \
  ::lanes::launch(::lanes::config(grid, block, shared, stream), [&](auto&... a_) { kernel(a_...); } __VA_OPT__(, ) __VA_ARGS__)
#endif
