"""Each intrinsic of the generated header against the result that the CUDA Math API 13.0 documents, on edge values."""

import math
import operator
import re

import numpy as np
import pytest

from tests.fix import proving
from tests.fix.edge_values import (
    Case,
    half,
    halves,
    packed,
    parts,
    root,
    rounded,
    signed,
    source_of,
    to_brain,
    wrong_results,
)
from wavescope.fixes.header import addition
from wavescope.knowledge.features import feature_table
from wavescope.knowledge.fixes import piece_names, renames

LACKING = {name for feature in feature_table().feature for name in feature.calls} & piece_names()
TESTS = {name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")}
SIMD = {
    "abs": abs,
    "neg": operator.neg,
    "add": operator.add,
    "sub": operator.sub,
    "max": max,
    "min": min,
    "absdiff": lambda a, b: abs(a - b),
    "avg": lambda a, b: int(math.copysign((abs(a + b) + 1) // 2, a + b)),  # halves round away from zero
    "hadd": lambda a, b: (a + b) // 2,
    **{f"cmp{name}": lambda a, b, test=test: -test(a, b) for name, test in TESTS.items()},
    **{f"set{name}": test for name, test in TESTS.items()},
}
# The executor has no half-precision arithmetic. These are HIP's own functions, which the header's are made of.
HALF_ARITHMETIC = """
#ifdef LANES_WIDTH
struct Half {
  _Float16 value;
  Half(float given = 0) : value(given) {}
  explicit operator float() const { return value; }
  Half operator-() const { return -float(value); }
};
struct Pair { Half x, y; };
inline Half __hfma(Half a, Half b, Half c) { return a.value = double(a.value) * b.value + c.value, a; }
inline Half __hadd(Half a, Half b) { return float(a) + float(b); }
inline Pair __hadd2(Pair a, Pair b) { return {__hadd(a.x, b.x), __hadd(a.y, b.y)}; }
template <class T> requires std::is_same_v<T, Half> bool __hisnan(T);
Pair __hisnan2(Pair);
inline void __builtin_amdgcn_s_sleep(int) {}
#define atomicAdd add_of_hip  // the executor's takes any type
template <class T> requires std::is_arithmetic_v<T> T add_of_hip(T* p, T v) { return std::exchange(*p, *p + v); }
#else
#include <cuda_fp16.h>
typedef __half Half;
typedef __half2 Pair;
#endif
template <class T> __device__ unsigned bits(T value) {
  unsigned word = 0;
  return __builtin_memcpy(&word, &value, sizeof value), word;
}
#ifndef LANES_WIDTH  // the pinned headers have no bfloat16
__device__ inline __bf16 __float2bfloat16(float v) { return __bf16(v); }
#endif
__device__ unsigned __float22bfloat162_rn(float2 v) { return bits(__bf16(v.x)) | bits(__bf16(v.y)) << 16; }
"""


def call(name, kinds, reference, tolerance=0.0, form="{}"):
    casts = {"h": "as<Half>({})", "p": "as<Pair>({})"}
    values = (casts.get(kind, form).format(each) for kind, each in zip(kinds[1:], "abc", strict=False))
    code = f"{name}({', '.join(values)})"
    return Case(name, kinds, f"x = bits({code})" if kinds[0] in "hp" else f"x = {code}", reference, tolerance)


def simd(name):
    operation, sign, saturates, count = re.fullmatch(
        rf"__v(sad|{'|'.join(sorted(SIMD, key=len, reverse=True))})([su]?)(s?)([24])", name
    ).groups()
    bits, is_unary = 32 // int(count), operation in ("abs", "neg")
    is_signed = sign == "s" or is_unary
    low = -(1 << bits - 1) * is_signed

    def reference(*words):
        values = list(map(SIMD.get(operation, SIMD["absdiff"]), *(parts(word, bits, is_signed) for word in words)))
        values = [min(max(each, low), low + (1 << bits) - 1) for each in values] if saturates else values
        return sum(values) if operation == "sad" else packed(values, bits)

    return call(name, "rr" if is_unary else "rrr", reference)


def extremum(name):
    kind, which, three, sign, width, relu = re.fullmatch(
        r"__vi(add|b|)(max|min)(3?)_([su])(\d+)(?:x2)?(_relu)?", name
    ).groups()
    bits, choose = int(width), {"max": max, "min": min}[which]

    def one(*values):
        if kind == "add":
            values = parts(values[0] + values[1] & 2**32 - 1, bits, sign == "s")[0], values[2]
        return max(choose(values), 0) if relu else choose(values)

    def reference(*words):
        columns = list(zip(*(parts(word, bits, sign == "s") for word in words), strict=True))
        flags = sum((one(*each) == each[0]) << index for index, each in enumerate(columns)) if kind == "b" else 0
        return packed([one(*each) for each in columns], bits) | flags << 32

    if kind != "b":
        return call(name, "rrrr" if three or kind else "rrr", reference)
    flags = "&high, &low" if bits == 16 else "&low"
    code = f"bool high = 0, low = 0; x = unsigned({name}(a, b, {flags})); x |= (high * 2ull + low) << 32"
    return Case(name, "lrr", code, reference)


def dot(name, bits, first, is_signed):
    def reference(a, b, c):
        return c + sum(map(operator.mul, parts(a, bits, is_signed), parts(b, 8, is_signed)[first:]))

    sign, left = "" if is_signed else "u", "char4" if bits == 8 else "short2"
    vectors = f"x = {name}(as<{sign}{left}>(a), as<{sign}char4>(b), {(sign and 'unsigned') or 'int'}(c))"
    return call(name, "rrrr", reference, form="int({})" if is_signed else "{}"), Case(name, "rrrr", vectors, reference)


def on_pairs(name, function, count=2, tolerance=0.0):
    return call(name, "p" * (count + 1), lambda *words: list(map(function, *map(halves, words))), tolerance)


def mask(name):
    test, unordered = re.fullmatch(r"__h(..)(u?)2_mask", name).groups()

    def holds(a, b):
        return bool(unordered) if np.isnan(a) or np.isnan(b) else bool(TESTS[test](a, b))

    return call(name, "rpp", lambda a, b: packed([-each for each in map(holds, halves(a), halves(b))], 16))


def ordered(choose, keeps_nan):
    def function(a, b):
        numbers = [each for each in (a, b) if not np.isnan(each)]
        if len(numbers) < (2 if keeps_nan else 1):
            return np.float16(math.nan)
        return choose(numbers, key=lambda each: (each, not np.signbit(each)))

    return function


def fused(a, b, c):
    return np.float16(float(a) * float(b) + float(c))


def relu(a, b, c):
    return np.float16(0) if fused(a, b, c) <= 0 else fused(a, b, c)


def complex_sum(a, b, c):
    (p, q), (r, s), (t, u) = map(halves, (a, b, c))
    return [fused(-q, s, fused(p, r, t)), fused(q, r, fused(p, s, u))]


def to_byte(low, high):
    return lambda a: 0 if np.isnan(half(a)) else int(min(max(float(half(a)), low), high))


def updated(name, kinds, reference, cell="decltype(x)"):
    code = f"auto cell = as<{cell}>(a); const auto old = {name}(&cell, as<{cell}>(b)); memcpy(&x, &cell, sizeof x)"
    return Case(name, kinds, f"{code}; if (bits(old) != unsigned(a)) x = 42", reference)


BLOCK_ATOMICS = {
    "Add": operator.add,
    "Sub": operator.sub,
    "Exch": lambda a, b: b,
    "Min": min,
    "Max": max,
    "And": operator.and_,
    "Or": operator.or_,
    "Xor": operator.xor,
    "Inc": lambda a, b: 0 if a >= b else a + 1,
    "Dec": lambda a, b: b if a == 0 or a > b else a - 1,
}
DIRECTED = {
    "add": ("ab", operator.add, True),
    "sub": ("ab", operator.sub, True),
    "mul": ("ab", operator.mul, False),
    "div": ("ab", operator.truediv, False),
    "rcp": ("a", lambda a: 1 / a, False),
    "sqrt": ("a", root, False),
}


def directed(way):
    for name, (inputs, function, is_sum) in DIRECTED.items():
        yield from (call(f"__{k}{name}_{way}", k * (len(inputs) + 1), rounded(way, function, is_sum)) for k in "fd")
    multiply_add = rounded(way, lambda a, b, c: a * b + c, True)
    yield from (call(f"__fmaf{kind}_{way}", "ffff", multiply_add) for kind in ("", "_ieee"))
    yield Case("__fadd2", "fff", f"x = __fadd2_{way}({{1, a}}, {{2, b}}).y", rounded(way, operator.add, True))
    yield Case("__fmul2", "fff", f"x = __fmul2_{way}({{a, 1}}, {{b, 2}}).x", rounded(way, operator.mul))
    yield Case("__ffma2", "ffff", f"x = __ffma2_{way}({{1, a}}, {{2, b}}, {{3, c}}).y", multiply_add)


CASES = [
    *(case for way in ("rd", "ru", "rz") for case in directed(way)),
    Case("__float2bfloat16_rn", "hf", "x = bits(__float2bfloat16_rn(a + 1))", lambda a: [to_brain(a + 1)]),
    Case("__short2bfloat16_rn", "hr", "x = bits(__short2bfloat16_rn(a))", lambda a: [to_brain(signed(a, 16))]),
    Case("__ushort2bfloat16_rn", "hr", "x = bits(__ushort2bfloat16_rn(a))", lambda a: [to_brain(a & 0xFFFF)]),
    Case("two bfloat16", "pf", "x = __floats2bfloat162_rn(a + 1, 3)", lambda a: [to_brain(a + 1), to_brain(3)]),
    Case("__ldg", "hh", "const ushort4 v{1, 2, 3, a}; x = __ldg(&v).w", lambda a: a),
    *(simd(name) for name in sorted(LACKING) if re.fullmatch(r"__v[^i]\w+", name)),
    *(extremum(name) for name in sorted(LACKING) if name.startswith("__vi")),
    *(mask(name) for name in sorted(LACKING) if name.endswith("_mask")),
    *(
        case
        for is_signed in (True, False)
        for each in (("__dp4a", 8, 0), ("__dp2a_lo", 16, 0), ("__dp2a_hi", 16, 2))
        for case in dot(*each, is_signed)
    ),
    Case("__nv_bswap16", "hh", "x = __nv_bswap16(a)", lambda a: int.from_bytes(a.to_bytes(2), "little")),
    call("__nv_bswap32", "rr", lambda a: int.from_bytes(a.to_bytes(4), "little")),
    call("__nv_bswap64", "ll", lambda a: int.from_bytes(a.to_bytes(8), "little")),
    *(call(f"u{each.__name__}", "rrr", each) for each in (min, max)),
    *(call(f"ull{each.__name__}", "lll", each) for each in (min, max)),
    *(call(f"ll{each.__name__}", "lll", lambda a, b, f=each: f(signed(a, 64), signed(b, 64))) for each in (min, max)),
    call("__ffsll", "rl", lambda a: (a & -a).bit_length(), form="(unsigned long){}"),
    call("__fmaf_ieee_rn", "ffff", lambda a, b, c: float(a) * float(b) + float(c), 2e-7),
    Case("__fadd2_rn", "fff", "x = __fadd2_rn({1, a}, {2, b}).y", operator.add),
    Case("__fmul2_rn", "fff", "x = __fmul2_rn({a, 1}, {b, 2}).x", operator.mul),
    Case("__ffma2_rn", "fff", "x = __ffma2_rn({1, a}, {2, 2}, {3, b}).y", lambda a, b: 2 * float(a) + float(b)),
    *(call(f"htanh{end}", "hh", lambda a: [np.tanh(half(a))], 2e-3) for end in ("", "_approx")),
    *(on_pairs(f"h2tanh{end}", np.tanh, 1, 2e-3) for end in ("", "_approx")),
    *(on_pairs(f"__h{f.__name__}2{end}", ordered(f, end)) for f in (min, max) for end in ("", "_nan")),
    call("__hfma_relu", "hhhh", lambda *given: [relu(*map(half, given))]),
    on_pairs("__hfma2_relu", relu, 3),
    call("__hcmadd", "pppp", complex_sum),
    call("__half2char_rz", "rh", to_byte(-128, 127)),
    call("__half2uchar_rz", "rh", to_byte(0, 255)),
    call("__double2half", "hd", lambda a: [np.float16(a)]),
    *(call(name, "ll", lambda a: a, form="&{}") for name in ("__ldca", "__ldcg", "__ldcs", "__ldlu", "__ldcv")),
    *(Case(name, "ff", f"{name}(&x, a)", lambda a: a) for name in ("__stwb", "__stcg", "__stcs", "__stwt")),
    Case("a vector past the cache", "rr", "int2 v{1, int(a)}, w; __stcg(&w, __ldcg(&v)); x = w.y", lambda a: a),
    *(updated(f"atomic{name}_block", "rrr", each) for name, each in BLOCK_ATOMICS.items()),
    *(updated(f"atomic{name}_system", "rrr", BLOCK_ATOMICS[name]) for name in ("Inc", "Dec")),
    Case("atomicCAS_block", "rrr", "x = a; atomicCAS_block(&x, b, 9u)", lambda a, b: 9 if a == b else a),
    updated("atomicXor", "lll", operator.xor, "long long"),
    updated("atomicAdd", "hhh", lambda a, b: [half(a) + half(b)], "Half"),
    updated("atomicAdd", "ppp", lambda a, b: list(map(operator.add, halves(a), halves(b))), "Pair"),
    Case("atomicAdd", "fff", "float4 v{0, 0, 0, a}; atomicAdd(&v, float4{1, 2, 3, b}); x = v.w", operator.add),
    Case("__nanosleep", "rr", "__nanosleep(a & 255); if (x) __trap(); if (x) __brkpt(); x = a", lambda a: a),
]


@pytest.fixture(scope="module")
def source(toolchains):
    """With every piece that the cases name, so that none depends on what the audit makes of these types."""
    cases = source_of(CASES)
    names = set(re.findall(r"\w+", cases)) & piece_names() | {"atomicAdd(Half*", "atomicAdd(float4*"}
    return HALF_ARITHMETIC + addition("", names, (7, 2), ()).replace("#pragma once", "") + cases


def test_results_on_edge_values(source):
    assert wrong_results(CASES, source) == {}


def test_they_compile_beside_hips_own(source):
    assert proving.amd_errors(source, ["gfx942"]) == []


def test_every_intrinsic_has_a_case():
    assert LACKING - set(re.findall(r"\w+", source_of(CASES))) <= renames().keys()
