// Atomics, bit operations and math. A fiber is never preempted, so atomics are plain code.
#pragma once
#include "language.h"

#define LANES_ATOMIC(N, E) \
  template <class T> T atomic##N(T* p, std::type_identity_t<T> v) { T old = *p; *p = E; return old; }
LANES_ATOMIC(Add, old + v) LANES_ATOMIC(Sub, old - v) LANES_ATOMIC(Exch, v) LANES_ATOMIC(Min, v < old ? v : old)
LANES_ATOMIC(Max, v > old ? v : old) LANES_ATOMIC(And, old & v) LANES_ATOMIC(Or, old | v) LANES_ATOMIC(Xor, old ^ v)
LANES_ATOMIC(Inc, old >= v ? 0 : old + 1) LANES_ATOMIC(Dec, old == 0 || old > v ? v : old - 1)
template <class T> T atomicCAS(T* p, std::type_identity_t<T> expected, std::type_identity_t<T> v) {
  T old = *p;
  if (old == expected) *p = v;
  return old;
}
inline lanes::BitCount __popc(unsigned v) { return __builtin_popcount(v); }
inline lanes::BitCount __popcll(lanes::u64 v) { return __builtin_popcountll(v); }
inline int __ffs(unsigned v) { return __builtin_ffs(v); }
inline int __ffsll(lanes::u64 v) { return __builtin_ffsll(v); }
#if LANES_HIP  // With these two, a call with any other type is ambiguous, as in HIP.
inline int __ffs(int v) { return __builtin_ffs(v); }
inline int __ffsll(long long v) { return __builtin_ffsll(v); }
#endif
inline int __clz(unsigned v) { return v ? __builtin_clz(v) : 32; }
inline int __clzll(lanes::u64 v) { return v ? __builtin_clzll(v) : 64; }
inline unsigned __brev(unsigned v) { return __builtin_bitreverse32(v); }
inline lanes::u64 __brevll(lanes::u64 v) { return __builtin_bitreverse64(v); }
inline unsigned __umulhi(unsigned a, unsigned b) { return lanes::u64(a) * b >> 32; }
inline int __mul24(int a, int b) { return a * b; }
inline unsigned __umul24(unsigned a, unsigned b) { return a * b; }
#define LANES_CAST(N, From, To) inline To N(From v) { return lanes::from_bits<To>(lanes::bits(v)); }
LANES_CAST(__float_as_int, float, int) LANES_CAST(__int_as_float, int, float) LANES_CAST(__float_as_uint, float, unsigned)
LANES_CAST(__uint_as_float, unsigned, float) LANES_CAST(__double_as_longlong, double, long long)
LANES_CAST(__longlong_as_double, long long, double)
#define LANES_MINMAX(A, B)                                                       \
  inline auto min(A a, B b) { decltype(a + b) x = a, y = b; return y < x ? y : x; } \
  inline auto max(A a, B b) { decltype(a + b) x = a, y = b; return x < y ? y : x; }
#define LANES_MINMAX_PAIR(A, B) LANES_MINMAX(A, A) LANES_MINMAX(A, B) LANES_MINMAX(B, A) LANES_MINMAX(B, B)
LANES_MINMAX_PAIR(int, unsigned) LANES_MINMAX_PAIR(long, unsigned long) LANES_MINMAX_PAIR(long long, lanes::u64)
LANES_MINMAX_PAIR(float, double)
#define __expf expf
#define __logf logf
#define __log2f log2f
#define __powf powf
#define __sinf sinf
#define __cosf cosf
inline float rsqrtf(float v) { return 1 / sqrtf(v); }
template <class T> T rsqrt(T v) { return 1 / sqrt(v); }
inline float __frsqrt_rn(float v) { return rsqrtf(v); }
inline float __fdividef(float a, float b) { return a / b; }
inline float __frcp_rn(float v) { return 1 / v; }
inline float __saturatef(float v) { return fminf(fmaxf(v, 0), 1); }
inline int __float2int_rn(float v) { return lrintf(v); }
template <class T> T __ldg(const T* p) { return *p; }
template <class T> T __ldcs(const T* p) { return *p; }
template <class T> void __stcs(T* p, std::type_identity_t<T> v) { *p = v; }
typedef _Float16 half, __half;
typedef __bf16 nv_bfloat16, __nv_bfloat16;
typedef struct alignas(4) { half x, y; } half2, __half2;
inline float __half2float(half v) { return v; }
inline half __float2half(float v) { return v; }
inline float __bfloat162float(__bf16 v) { return v; }
inline __bf16 __float2bfloat16(float v) { return __bf16(v); }
