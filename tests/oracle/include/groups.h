// Cooperative groups: blocks and tiles.
#pragma once
#include "cross_lane.h"

namespace cooperative_groups {
struct thread_block {
  static void sync() { __syncthreads(); }
  static unsigned thread_rank() { return lanes::rank; }
  static uint3 group_index() { return blockIdx; }
  static uint3 thread_index() { return threadIdx; }
  static unsigned size() { return blockDim.x * blockDim.y * blockDim.z; }
};
template <unsigned N, class Parent = void> struct thread_block_tile {
  static_assert(N <= LANES_WIDTH);
  static unsigned base() { return lanes::lane() & ~(N - 1); }
  static lanes::u64 members() { return ~0ull >> (64 - N) << base(); }
  static auto mask() {
    if constexpr (lanes::kHip) return lanes::Active{};  // HIP's tiles give a mask only when they vote.
    else return members();
  }
  static constexpr unsigned size() { return N; }
  static constexpr unsigned num_threads() { return N; }
  static unsigned thread_rank() { return lanes::rank % N; }
  static unsigned meta_group_rank() { return lanes::rank / N; }
  static unsigned meta_group_size() { return (thread_block::size() + N - 1) / N; }
  static void sync() { __syncwarp(mask()); }
  template <class T> static T shfl(T v, int n) { return __shfl_sync(mask(), v, n, N); }
  template <class T> static T shfl_up(T v, int n) { return __shfl_up_sync(mask(), v, n, N); }
  template <class T> static T shfl_down(T v, int n) { return __shfl_down_sync(mask(), v, n, N); }
  template <class T> static T shfl_xor(T v, int n) { return __shfl_xor_sync(mask(), v, n, N); }
  static lanes::Mask ballot(int p) { return __ballot_sync(members(), p) >> base(); }
  static int any(int p) { return __any_sync(members(), p); }
  static int all(int p) { return __all_sync(members(), p); }
};
inline thread_block this_thread_block() { return {}; }
template <unsigned N, class G> thread_block_tile<N> tiled_partition(const G&) { return {}; }
template <class G> void sync(const G& group) { group.sync(); }
#if !LANES_HIP  // HIP 7.2 has no reduce.
template <class T> struct plus { T operator()(T a, T b) const { return a + b; } };
template <class T> struct greater { T operator()(T a, T b) const { return a < b ? b : a; } };
template <class T> struct less { T operator()(T a, T b) const { return b < a ? b : a; } };
template <class G, class T, class F> T reduce(const G& tile, T v, F op) {
  for (int n = tile.size() / 2; n; n /= 2) v = op(v, tile.shfl_xor(v, n));
  return v;
}
#endif
}  // namespace cooperative_groups
