// CUDA's keywords, vector types and built-in variables, and the calls that lead into the scheduler.
#pragma once
#include <algorithm>
#include <cassert>
#include <cfloat>
#include <chrono>
#include <climits>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <math.h>
#include <stdlib.h>
#include <type_traits>
#include <utility>
#include <vector>

#if LANES_HIP
#define __HIP_PLATFORM_AMD__ 1
#define __HIP__ 1
#define __HIPCC__ 1
#define __HIP_DEVICE_COMPILE__ 1
#if LANES_WIDTH == 64
#define __gfx942__ 1
#define __GFX9__ 1
#else
#define __gfx1250__ 1
#define __GFX12__ 1
#endif
#endif

#define __global__
#define __device__
#define __host__
#define __constant__
#define __managed__
#define __noinline__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __align__(n) __attribute__((aligned(n)))
#define __shared__ thread_local  // The executable's TLS segment then holds exactly the shared memory.
#define LANES_INLINE __attribute__((always_inline, no_sanitize("coverage"))) inline

#define LANES_VECTOR(T, N)                                                   \
  struct N##1 { T x; };                                                      \
  struct alignas(2 * sizeof(T)) N##2 { T x, y; };                            \
  struct N##3 { T x, y, z; };                                                \
  struct N##4 { T x, y, z, w; };                                             \
  inline N##2 make_##N##2(T x, T y) { return {x, y}; }                       \
  inline N##3 make_##N##3(T x, T y, T z) { return {x, y, z}; }               \
  inline N##4 make_##N##4(T x, T y, T z, T w) { return {x, y, z, w}; }
LANES_VECTOR(signed char, char) LANES_VECTOR(unsigned char, uchar) LANES_VECTOR(short, short)
LANES_VECTOR(unsigned short, ushort) LANES_VECTOR(int, int) LANES_VECTOR(unsigned, uint) LANES_VECTOR(long, long)
LANES_VECTOR(unsigned long, ulong) LANES_VECTOR(long long, longlong) LANES_VECTOR(unsigned long long, ulonglong)
LANES_VECTOR(float, float) LANES_VECTOR(double, double)
struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
};
inline uint3 threadIdx, blockIdx;
inline dim3 blockDim, gridDim;
#if LANES_HIP
inline const struct { LANES_INLINE operator int() const noexcept { return LANES_WIDTH; } } warpSize{};  // No constant.
#else
constexpr int warpSize = LANES_WIDTH;
#endif

namespace lanes {
using u64 = unsigned long long;
constexpr bool kHip = LANES_HIP, kNvidia = !kHip && LANES_WIDTH == 32;
using Mask = std::conditional_t<kNvidia, unsigned, u64>;
using BitCount = std::conditional_t<kHip, unsigned, int>;
struct Active {};  // In place of a mask: whichever lanes are active.
enum Status { CannotGoOn = 70, BadMask = 71 };
enum Op { Step, Sync, Shuffle, Ballot, Match, Barrier, Done };
constexpr size_t kSharedBytes = 256 << 10;
alignas(256) inline char dynamic_shared[kSharedBytes];
inline int rank, last_error;

struct Config { dim3 grid, block; size_t shared; };
inline Config config(dim3 grid, dim3 block, size_t shared = 0, void* = nullptr) { return {grid, block, shared}; }
u64 meet(Op op, u64 mask, u64 value = 0, int source = 0);  // A mask of 0 means "whichever lanes are active".
void run_grid(Config config, void (*body)(void*), void* closure);
void* allocate(size_t bytes);
[[noreturn]] void fail(const char* why, Status status = CannotGoOn);
template <class K, class... A> void launch(Config config, K kernel, A... args) {
  auto body = [&] { kernel(args...); };
  run_grid(config, [](void* f) { (*static_cast<decltype(body)*>(f))(); }, &body);
}

LANES_INLINE int lane() { return rank & (LANES_WIDTH - 1); }
// The mask that `meet` gets for the one that the program gave. HIP drops the bits that are not in `kept`.
LANES_INLINE u64 mask_of(Active, u64 = 0) { return 0; }
template <class M> LANES_INLINE u64 mask_of(M m, u64 kept = ~0ull >> (64 - LANES_WIDTH)) {
  if constexpr (kHip) {
    static_assert(std::is_integral_v<M> && sizeof(M) == 8, "The mask must be a 64-bit integer.");
    if (!(m & kept)) fail("HIP's mask check traps: the mask is zero", BadMask);
    return m & kept;
  } else {
    return sizeof(M) == 8 ? u64(m) : unsigned(m) == ~0u ? ~0ull : u64(unsigned(m));
  }
}
template <class T> LANES_INLINE u64 bits(T v) {
  static_assert(sizeof(T) <= 8);
  u64 raw = 0;
  return __builtin_memcpy(&raw, (void*)&v, sizeof v), raw;
}
template <class T> LANES_INLINE T from_bits(u64 raw) { T v; __builtin_memcpy((void*)&v, &raw, sizeof v); return v; }

// The source lane of each shuffle, as in HIP's amd_warp_functions.h. NVIDIA reads only 5 bits of the operand.
LANES_INLINE int operand(int n) { return kNvidia ? n & 31 : n; }
LANES_INLINE int from(int n, int w) { return (n & (w - 1)) + (lane() & ~(w - 1)); }
LANES_INLINE int from_up(int n, int w) { return lane() - n < (lane() & ~(w - 1)) ? lane() : lane() - n; }
LANES_INLINE int from_down(int n, int w) { return (lane() & (w - 1)) + n >= w ? lane() : lane() + n; }
LANES_INLINE int from_xor(int n, int w) { return (lane() ^ n) >= ((lane() + w) & ~(w - 1)) ? lane() : lane() ^ n; }
template <class T, class F> T fold(u64 mask, T v, F op) {
  u64 group = meet(Ballot, mask, 1);
  T total = from_bits<T>(meet(Shuffle, mask, bits(v), group ? __builtin_ctzll(group) : lane()));
  while (group &= group - 1) total = op(total, from_bits<T>(meet(Shuffle, 0, bits(v), __builtin_ctzll(group))));
  return total;
}
}  // namespace lanes
