"""Each translation of PTX against the result that the PTX ISA (version 9.0) documents, on edge values."""

import math
import operator
import re
from fractions import Fraction

import numpy as np
import pytest

from tests.fix import proving
from tests.fix.edge_values import (
    Case,
    brain,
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
from wavescope.fixes.ptx.mnemonic import without_hints
from wavescope.knowledge.fixes import ptx_table

M32 = 2**32 - 1
PRMT_MODES = {
    "f4e": lambda c: [c, c + 1, c + 2, c + 3],
    "b4e": lambda c: [c, (c - 1) % 8, (c - 2) % 8, (c - 3) % 8],
    "rc8": lambda c: [c] * 4,
    "ecl": lambda c: [max(c, byte) for byte in range(4)],
    "ecr": lambda c: [min(c, byte) for byte in range(4)],
    "rc16": lambda c: [c % 2 * 2 + byte % 2 for byte in range(4)],
}


def ptx(text, kinds, reference, tolerance=0.0):
    """A bare mnemonic gets the result and the inputs as its operands."""
    text = text if " " in text else f"{text} {', '.join(f'%{n}' for n in range(len(kinds)))};"
    result, *inputs = kinds.replace("p", "r")
    operands = ", ".join(f'"{kind}"({name})' for kind, name in zip(inputs, "abcd", strict=False))
    return Case(text, kinds, f'asm("{text}" : "={result}"(x) : {operands})', reference, tolerance)


def in_memory(text, kinds, reference, then="x = cell[0]"):
    """The instruction works on `cell`, which starts as `a` and `b`; `%0` is `x`, `%1` its address and `%2` is `b`."""
    kind = kinds[0].replace("p", "r")
    asm = f'asm("{text}" : "+{kind}"(x) : "l"(cell), "{kind}"(b) : "memory")'
    return Case(text, kinds, f"alignas(16) decltype(x) cell[2] = {{a, b}}; {asm}; {then}", reference)


def permute(a, b, selectors):
    source = parts(a, 8) + parts(b, 8)
    return packed([(source[each & 7] >> 7) * 255 if each & 8 else source[each & 7] for each in selectors], 8)


def extract(a, position, length, bits, is_signed):
    position, length = position & 255, length & 255
    sign = a >> min(position + length - 1, bits - 1) & 1 if is_signed and length else 0
    return packed([a >> (position + i) & 1 if i < length and position + i < bits else sign for i in range(bits)], 1)


def insert(a, b, position, length, bits):
    inside = range(position & 255, (position & 255) + (length & 255))
    return packed([a >> (i - inside.start) if i in inside else b >> i for i in range(bits)], 1)


def highest(a, bits, is_signed):
    return (~a & ((1 << bits) - 1) if is_signed and a >> (bits - 1) else a).bit_length() - 1


def fused(a, b, c):
    if not all(map(math.isfinite, (a, b, c))):
        return float(a) * float(b) + float(c)
    exact = Fraction(float(a)) * Fraction(float(b)) + Fraction(float(c))
    return float(exact) if 0 < abs(exact) < 1.79e308 else float(a) * float(b) + float(c)


def flushed(a):
    return np.copysign(np.float32(0), a) if abs(a) < 2.0**-126 else a


def smaller(a, b):
    return (a if np.signbit(a) else b) if a == b else np.fmin(a, b)


def tensor_float(a):
    """Ten bits of fraction, with ties away from zero."""
    if not 1e-30 < abs(a) < 1e30:
        return None
    step = 2.0 ** (math.frexp(a)[1] - 11)
    return int(np.float32(math.copysign(math.floor(abs(float(a)) / step + 0.5) * step, a)).view(np.uint32))


def clamp(value, low, high):
    return min(max(value, low), high)


def to_integer(value, low, high):
    return 0 if math.isnan(value) else int(clamp(float(value), low, high))


def each_part(function, bits, is_signed=False):
    return lambda a, b, _: packed(map(function, parts(a, bits, is_signed), parts(b, bits, is_signed)), bits)


def dot(a, b):
    return sum(map(operator.mul, a, b))


def selected(test):
    return f"{{ .reg .pred p; {test}; selp.u32 %0, 1, 0, p; }}"


CASES = [
    ptx("mov.b32", "rr", lambda a: a),
    ptx("mov.b32", "rf", lambda a: None if math.isnan(a) else int(a.view(np.uint32))),
    ptx("mov.b64 %0, {%1, %2};", "lrr", lambda a, b: a | b << 32),
    ptx("{ .reg .b32 low; mov.b64 {low, %0}, %1; }", "rl", lambda a: a >> 32),
    ptx("add.f32 %0, %1, 0f3FC00000;", "ff", lambda a: a + np.float32(1.5)),
    ptx(selected("setp.lt.s32 p, %1, %2"), "rrr", lambda a, b: signed(a) < signed(b)),
    ptx(selected("setp.hs.u32 p, %1, %2"), "rrr", operator.ge),
    ptx(selected("setp.neu.f32 p, %1, %2"), "rff", operator.ne),
    ptx(selected("setp.ne.b32 p, %1, 0; not.pred p, p"), "rr", operator.not_),
    ptx(
        "{ .reg .pred p; setp.eq.u32 p, %1, 1; mov.u32 %0, 5; @!p mov.u32 %0, %2; }",
        "rrr",
        lambda a, b: 5 if a == 1 else b,
    ),
    ptx(selected("setp.ne.f32 p, %1, %2"), "rff", lambda a, b: a < b or a > b),
    ptx(selected("setp.ltu.f64 p, %1, %2"), "rdd", lambda a, b: not a >= b),
    ptx(selected("setp.nan.f32 p, %1, %2"), "rff", lambda a, b: math.isnan(a) or math.isnan(b)),
    ptx(selected("setp.ne.u32 p, %1, 1; bar.red.or.pred p, 0, !p"), "rr", lambda a: a == 1),
    ptx("{ .reg .pred p; setp.ne.u32 p, %1, 1; bar.red.popc.u32 %0, 0, p; }", "rr", lambda a: a != 1),
    ptx("slct.u32.s32", "rrrr", lambda a, b, c: a if signed(c) >= 0 else b),
    ptx("mul24.lo.s32", "rrr", lambda a, b: signed(a, 24) * signed(b, 24)),
    ptx("mad24.lo.u32", "rrrr", lambda a, b, c: (a & 0xFFFFFF) * (b & 0xFFFFFF) + c),
    ptx("rem.s32 %0, %1, 7;", "rr", lambda a: math.fmod(signed(a), 7)),
    ptx("min.s16x2", "rrr", lambda a, b: each_part(min, 16, True)(a, b, 0)),
    ptx("szext.wrap.s32", "rrr", lambda a, b: signed(a, b & 31) if b & 31 else 0),
    ptx("szext.clamp.u32", "rrr", lambda a, b: a & ((1 << min(b, 32)) - 1)),
    ptx(
        "{ .reg .b64 p, q; .reg .f32 t; mov.b64 p, {%1, %2}; mul.rn.ftz.f32x2 q, p, p; mov.b64 {t, %0}, q; }",
        "fff",
        lambda a, b: flushed(flushed(b) * flushed(b)),
    ),
    ptx("add.rm.f32", "fff", rounded("rd", operator.add, True)),
    ptx("div.rz.f64", "ddd", rounded("rz", operator.truediv)),
    ptx("sqrt.rp.f32", "ff", rounded("ru", root)),
    ptx("fma.rz.f32", "ffff", rounded("rz", lambda a, b, c: a * b + c)),
    ptx("abs.f16x2", "pp", lambda a: list(map(abs, halves(a)))),
    ptx("abs.bf16x2", "pp", lambda a: [abs(brain(each)) for each in parts(a, 16)]),
    ptx("copysign.f32", "fff", lambda a, b: np.copysign(b, a)),
    ptx("min.f32", "ffff", lambda a, b, c: None if 0 in (a, b, c) else np.fmin(np.fmin(a, b), c)),
    ptx("min.NaN.f32", "fff", lambda a, b: None if a == b == 0 else np.minimum(a, b)),
    ptx("max.f16", "hhh", lambda a, b: None if half(a) == half(b) else [np.fmax(half(a), half(b))]),
    ptx("min.f16x2 %0, %1, %2;", "ppp", lambda a, b: list(map(smaller, halves(a), halves(b)))),
    ptx("cvt.sat.u8.s32", "rr", lambda a: clamp(signed(a), 0, 255)),
    ptx("cvt.rpi.s32.f64", "rd", lambda a: to_integer(np.ceil(a), -(2**31), 2**31 - 1)),
    ptx("cvt.pack.sat.s16.s32", "rrr", lambda a, b: packed([clamp(signed(n), -32768, 32767) for n in (b, a)], 16)),
    ptx(
        "cvt.pack.sat.u8.s32.b32",
        "rrrr",
        lambda a, b, c: packed([clamp(signed(n), 0, 255) for n in (b, a)], 8) | c << 16,
    ),
    ptx("cvt.rna.tf32.f32", "rf", tensor_float),
    in_memory(
        "atom.acq_rel.gpu.global.inc.u32 %0, [%1], %2;", "rrr", lambda a, b: a + (a < b) * (a + 1), "x += cell[0]"
    ),
    in_memory(
        "{ .reg .b64 p; createpolicy.fractional.L2::evict_last.b64 p, 1.0; ld.global.L2::cache_hint.b32 %0, [%1], p; }",
        "rrr",
        lambda a, b: a,
        "",
    ),
    ptx("sub.s32", "rrr", operator.sub),
    ptx("mul.lo.u64", "lll", operator.mul),
    ptx("add.s16", "hhh", operator.add),
    ptx("mad.lo.s32", "rrrr", lambda a, b, c: a * b + c),
    ptx("mul.hi.s32", "rrr", lambda a, b: signed(a) * signed(b) >> 32),
    ptx("mul.hi.u64", "lll", lambda a, b: a * b >> 64),
    ptx("mad.hi.s64", "llll", lambda a, b, c: (signed(a, 64) * signed(b, 64) >> 64) + c),
    ptx("mul.wide.s32", "lrr", lambda a, b: signed(a) * signed(b)),
    ptx("mul.wide.u16", "rhh", operator.mul),
    ptx("mad.wide.u32", "lrrl", lambda a, b, c: a * b + c),
    ptx("neg.s32", "rr", operator.neg),
    ptx("abs.s32", "rr", lambda a: abs(signed(a))),
    ptx("min.s32", "rrr", lambda a, b: min(signed(a), signed(b))),
    ptx("max.u64", "lll", max),
    ptx("sad.s32", "rrrr", lambda a, b, c: c + abs(signed(a) - signed(b))),
    ptx(
        "add.cc.u32 %0, %1, %2; addc.cc.u32 %0, %1, %3; addc.u32 %0, 0, 0;",
        "rrrr",
        lambda a, b, c: a + c + (a + b >> 32) >> 32,
    ),
    ptx(
        "sub.cc.u64 %0, %1, %2; subc.cc.u64 %0, %1, %3; subc.u64 %0, 0, 0;",
        "llll",
        lambda a, b, c: -(a - c - (a < b) < 0),
    ),
    ptx("mad.lo.cc.u32 %0, %1, %2, %3; madc.hi.u32 %0, %1, %2, 0;", "rrrr", lambda a, b, c: a * b + c >> 32),
    ptx(
        "mad.hi.cc.u32 %0, %1, %2, %3; madc.lo.u32 %0, %1, %2, 0;",
        "rrrr",
        lambda a, b, c: a * b + ((a * b >> 32) + c >> 32),
    ),
    ptx(
        "add.cc.u32 %0, %1, %1; madc.lo.cc.u32 %0, %1, %2, %3; madc.hi.cc.u32 %0, %1, %2, %3; addc.u32 %0, %0, 0;",
        "rrrr",
        lambda a, b, c: (high := (a * b >> 32) + c + ((a * b & M32) + c + (a >> 31) >> 32)) + (high >> 32),
    ),
    Case(
        "a carry between statements",
        "rrr",
        'asm volatile("add.cc.u32 %0, %1, %2;" : "=r"(x) : "r"(a), "r"(b));\n'
        '  asm volatile("addc.u32 %0, %0, 0;" : "+r"(x))',
        lambda a, b: a + b + (a + b >> 32),
    ),
    Case(
        "an operand with an effect",
        "rr",
        'asm("min.u32 %0, %1, 8;" : "=r"(x) : "r"(a++)); x += a',
        lambda a: min(a, 8) + a + 1,
    ),
    ptx("xor.b32", "rrr", operator.xor),
    ptx("not.b64", "ll", operator.invert),
    ptx("cnot.b32", "rr", operator.not_),
    ptx("shl.b32", "rrr", lambda a, b: a << min(b, 32)),
    ptx("shr.s32", "rrr", lambda a, b: signed(a) >> min(b, 32)),
    ptx("shr.u64", "llr", lambda a, b: a >> min(b, 64)),
    ptx("shf.l.wrap.b32", "rrrr", lambda a, b, c: (b << 32 | a) << (c & 31) >> 32),
    ptx("shf.l.clamp.b32", "rrrr", lambda a, b, c: (b << 32 | a) << min(c, 32) >> 32),
    ptx("shf.r.clamp.b32", "rrrr", lambda a, b, c: (b << 32 | a) >> min(c, 32)),
    ptx("lop3.b32 %0, %1, %2, %3, 0xea;", "rrrr", lambda a, b, c: a & b | c),
    Case(
        "lop3 with a constant operand",
        "rrrr",
        'asm("lop3.b32 %0, %1, %2, %3, %4;" : "=r"(x) : "r"(a), "r"(b), "r"(c), "n"((0xf0 ^ 0xcc) & 0x55))',
        lambda a, b, c: (a ^ b) & ~c,
    ),
    ptx("prmt.b32", "rrrr", lambda a, b, c: permute(a, b, parts(c, 4)[:4])),
    *(ptx(f"prmt.b32.{mode}", "rrrr", lambda a, b, c, f=f: permute(a, b, f(c & 3))) for mode, f in PRMT_MODES.items()),
    ptx("bfe.u32", "rrrr", lambda a, b, c: extract(a, b, c, 32, False)),
    ptx("bfe.s32", "rrrr", lambda a, b, c: extract(a, b, c, 32, True)),
    ptx("bfe.s64", "llrr", lambda a, b, c: extract(a, b, c, 64, True)),
    ptx("bfi.b32", "rrrrr", lambda a, b, c, d: insert(a, b, c, d, 32)),
    ptx("bfi.b64", "lllrr", lambda a, b, c, d: insert(a, b, c, d, 64)),
    ptx("bfind.u32", "rr", lambda a: highest(a, 32, False)),
    ptx("bfind.s32", "rr", lambda a: highest(a, 32, True)),
    ptx("bfind.u64", "rl", lambda a: highest(a, 64, False)),
    ptx("bfind.shiftamt.u32", "rr", lambda a: 31 - highest(a, 32, False) if a else -1),
    ptx("bmsk.wrap.b32", "rrr", lambda a, b: ((1 << (b & 31)) - 1) << (a & 31)),
    ptx("bmsk.clamp.b32", "rrr", lambda a, b: ((1 << min(b, 32)) - 1) << min(a, 32)),
    ptx("popc.b32", "rr", int.bit_count),
    ptx("clz.b32", "rr", lambda a: 32 - a.bit_length()),
    ptx("clz.b64", "rl", lambda a: 64 - a.bit_length()),
    ptx("brev.b32", "rr", lambda a: int(f"{a:032b}"[::-1], 2)),
    ptx("brev.b64", "ll", lambda a: int(f"{a:064b}"[::-1], 2)),
    ptx("dp4a.s32.u32", "rrrr", lambda a, b, c: c + dot(parts(a, 8, True), parts(b, 8))),
    ptx("dp2a.lo.u32.s32", "rrrr", lambda a, b, c: c + dot(parts(a, 16), parts(b, 8, True)[:2])),
    ptx("dp2a.hi.s32.s32", "rrrr", lambda a, b, c: c + dot(parts(a, 16, True), parts(b, 8, True)[2:])),
    ptx("vsub4.u32.u32.u32", "rrrr", each_part(operator.sub, 8)),
    ptx("vadd2.s32.s32.s32.sat", "rrrr", each_part(lambda a, b: clamp(a + b, -32768, 32767), 16, True)),
    ptx("vsub4.u32.u32.u32.sat", "rrrr", each_part(lambda a, b: max(a - b, 0), 8)),
    ptx("vmax4.s32.s32.s32", "rrrr", each_part(max, 8, True)),
    ptx(
        "vabsdiff4.u32.u32.u32.add",
        "rrrr",
        lambda a, b, c: c + sum(map(abs, map(operator.sub, parts(a, 8), parts(b, 8)))),
    ),
    ptx("vsub.u32.u32.u32.add", "rrrr", lambda a, b, c: a - b + c),
    ptx("vshr.u32.u32.u32.clamp.add", "rrrr", lambda a, b, c: (a >> min(b, 32)) + c),
    ptx("mul.ftz.f32", "fff", lambda a, b: flushed(flushed(a) * flushed(b))),
    ptx("sub.rn.f64", "ddd", operator.sub),
    ptx("add.f16", "hhh", lambda a, b: [half(a) + half(b)]),
    ptx("mul.f16x2", "ppp", lambda a, b: list(map(operator.mul, halves(a), halves(b)))),
    ptx("fma.rn.f32", "ffff", fused),
    ptx("fma.rn.f64", "dddd", fused),
    ptx(
        "fma.rn.f16x2",
        "pppp",
        lambda *given: [np.float16(fused(*each)) for each in zip(*map(halves, given), strict=True)],
    ),
    ptx("div.rn.f32", "fff", operator.truediv),
    ptx("rcp.approx.ftz.f32", "ff", lambda a: flushed(1 / flushed(a)), 2e-7),
    ptx("neg.f32", "ff", operator.neg),
    ptx("abs.f32", "ff", abs),
    ptx("max.f32", "fff", lambda a, b: None if a == b == 0 else np.fmax(a, b)),
    ptx("sqrt.approx.f32", "ff", np.sqrt, 2e-7),
    ptx("rsqrt.approx.ftz.f32", "ff", lambda a: 1 / np.sqrt(flushed(a)), 3e-7),
    ptx("ex2.approx.ftz.f32", "ff", lambda a: flushed(np.exp2(flushed(a))), 3e-7),
    ptx("lg2.approx.f32", "ff", np.log2, 3e-7),
    ptx("sin.approx.f32", "ff", np.sin, 1e-6),
    ptx("tanh.approx.f32", "ff", np.tanh, 1e-6),
    ptx("sqrt.rn.f64", "dd", np.sqrt),
    ptx("tanh.approx.f16", "hh", lambda a: [np.tanh(half(a))], 2e-3),
    ptx("ex2.approx.f16x2", "pp", lambda a: [np.exp2(each) for each in halves(a)], 2e-3),
    ptx("cvt.s32.s8", "rr", lambda a: signed(a, 8)),
    ptx("cvt.u32.u64", "rl", lambda a: a),
    ptx("cvt.f32.f16", "fh", half),
    ptx("cvt.f32.bf16", "fh", brain),
    ptx("cvt.rn.f32.s32", "fr", signed),
    ptx("cvt.rn.f16.f32", "hf", lambda a: [np.float16(a)]),
    ptx("cvt.rn.f16x2.f32", "pff", lambda a, b: [np.float16(b), np.float16(a)]),
    ptx(
        "cvt.rn.bf16x2.f32", "pff", lambda a, b: None if 0 < min(abs(a), abs(b)) < 1e-38 else [to_brain(b), to_brain(a)]
    ),
    ptx("cvt.rni.s32.f32", "rf", lambda a: to_integer(np.rint(a), -(2**31), 2**31 - 1)),
    ptx("cvt.rzi.u32.f32", "rf", lambda a: to_integer(np.trunc(a), 0, M32)),
    ptx("cvt.rni.sat.s8.f32", "rf", lambda a: to_integer(np.rint(a), -128, 127)),
    ptx("cvt.rmi.f32.f32", "ff", np.floor),
    ptx("cvt.sat.f32.f32", "ff", lambda a: None if a == 0 else 0 if math.isnan(a) else clamp(a, 0.0, 1.0)),
    ptx("cvta.to.global.u64", "ll", lambda a: a),
    in_memory("ld.global.nc.L1::no_allocate.u32 %0, [%1+4];", "rrr", lambda a, b: b, ""),
    in_memory("ld.global.cs.s8 %0, [%1];", "rrr", lambda a, b: signed(a, 8), ""),
    in_memory("ld.global.cg.f32 %0, [%1];", "fff", lambda a, b: a, ""),
    in_memory("{ .reg .u64 t; ld.global.v2.u64 {t, %0}, [%1]; xor.b64 %0, %0, t; }", "lll", operator.xor, ""),
    in_memory("ld.acquire.gpu.global.b32 %0, [%1];", "rrr", lambda a, b: a, ""),
    in_memory("st.global.cs.v2.u32 [%1], {7, %2};", "rrr", lambda a, b: 7 - b, "x = cell[0] - cell[1]"),
    in_memory("st.volatile.global.u8 [%1], %2;", "rrr", lambda a, b: a & ~255 | b & 255),
    in_memory("st.release.sys.global.u64 [%1], %2;", "lll", lambda a, b: b),
    in_memory("atom.global.min.s32 %0, [%1], %2;", "rrr", lambda a, b: a + min(signed(a), signed(b)), "x += cell[0]"),
    in_memory("red.relaxed.gpu.global.add.f32 [%1], %2;", "fff", lambda a, b: None if abs(a + b) < 1e-37 else a + b),
    in_memory("atom.global.add.noftz.f16 %0, [%1], %2;", "hhh", lambda a, b: [half(a) + half(b)]),
    in_memory(
        "red.global.add.noftz.f16x2 [%1], %2;", "ppp", lambda a, b: list(map(operator.add, halves(a), halves(b)))
    ),
    in_memory("atom.exch.b32 %0, [%1], %2;", "rrr", operator.sub, "x -= cell[0]"),
    in_memory(
        "atom.acq_rel.gpu.cas.b32 %0, [%1], %2, 9;", "rrr", lambda a, b: a + (9 if a == b else a), "x += cell[0]"
    ),
    in_memory("prefetch.global.L2 [%1]; membar.gl; fence.acq_rel.cta; bar.sync 0;", "rrr", lambda a, b: a),
]
# test_equivalence.py compiles these, and runs those that need a whole warp.
WITHOUT_RESULT = ("trap", "brkpt", r"nanosleep\.u32")


@pytest.fixture(scope="module")
def repair(toolchains):
    return proving.repair_of(source_of(CASES))


def test_every_statement_is_translated(repair):
    assert [(each.finding.message, each.reason) for each in repair.left] == []


def test_results_on_edge_values(repair):
    assert wrong_results(CASES, proving.as_one_file(repair)) == {}


def test_the_translations_compile(repair):
    assert proving.amd_errors(proving.as_one_file(repair), ["gfx942"]) == []


def test_every_row_of_the_table_has_a_case():
    mnemonics = {name for case in CASES for name in re.findall(r'(?:["{;]|@!p) ?([a-z][\w.:]*) ?', case.code)}
    plain = {without_hints(name, is_volatile=False) for name in mnemonics}
    rows = [row.match for row in ptx_table().instructions if not row.lanes]
    tested = {row for row in rows for name in plain if re.fullmatch(row, name)}
    assert set(rows) - tested == set(WITHOUT_RESULT)
