"""Runs device expressions on edge values, and compares each result with a reference that works on plain bits."""

import math
import random
import struct
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from tests.fix import proving

WORDS = [
    0,
    1,
    2,
    7,
    8,
    31,
    32,
    33,
    64,
    255,
    256,
    0x8000,
    0x7FFF8000,
    0x807F01FF,
    0xFEDC9A45,
    2**31 - 1,
    2**31,
    2**32 - 1,
]
LONGS = [0, 1, 63, 64, 2**32 - 1, 2**32, 0x123456789ABCDEF0, 2**63 - 1, 2**63, 2**64 - 1]
REALS = [0.0, -0.0, 1.0, -1.5, 0.5, 2.5, 0.1, 3e9, -3e9, 70000.0, 3e38, 1e-40, -1e-40, math.inf, -math.inf, math.nan]
HALVES = [0, 0x8000, 1, 0x3C00, 0xBC00, 0x3555, 0x4248, 0x5A00, 0x7BFF, 0x7C00, 0xFC00, 0x7FC0]
ROWS = 120


def signed(value, bits=32):
    value &= (1 << bits) - 1
    return value - (value >> (bits - 1) << bits)


def parts(word, bits, is_signed=False):
    found = [word >> shift & ((1 << bits) - 1) for shift in range(0, 32, bits)]
    return [signed(each, bits) for each in found] if is_signed else found


def packed(values, bits):
    return sum((int(value) & ((1 << bits) - 1)) << (index * bits) for index, value in enumerate(values))


def half(bits):
    return np.uint16(bits).view(np.float16)


def halves(word):
    return [half(each) for each in parts(word, 16)]


def brain(bits):
    return np.uint32((bits & 0xFFFF) << 16).view(np.float32)


def to_brain(value):
    bits = int(np.float32(value).view(np.uint32))
    return np.float32(math.nan) if math.isnan(value) else brain((bits + 0x7FFF + (bits >> 16 & 1)) >> 16)


def rounded(way, function, is_sum=False):
    """A reference that rounds the exact value of `function` down ("rd"), up ("ru") or to zero ("rz")."""

    def reference(*values):
        real = type(values[0])
        nearest = real(function(*map(np.float64, values)))
        if not all(map(math.isfinite, values)) or math.isnan(nearest) or (math.isinf(nearest) and 0 in values):
            return nearest
        exact = function(*(Fraction(float(each)) for each in values))
        if exact == 0:  # rounding down, a sum is -0.0 unless both of its terms are 0.0
            return -function(-values[0], *values[1:-1], -values[-1]) if way == "rd" and is_sum else nearest
        goes_up = way == "ru" or (way == "rz" and exact < 0)
        held = float(nearest) if math.isinf(nearest) else Fraction(float(nearest))
        is_past = held >= exact if goes_up else held <= exact
        return nearest if is_past else np.nextafter(nearest, real(math.inf if goes_up else -math.inf))

    return reference


def root(value):
    """For a fraction, to far more bits than a double has."""
    if not isinstance(value, Fraction):
        return np.sqrt(value)
    return Fraction(math.isqrt(value.numerator * value.denominator << 400), value.denominator << 200)


class Kind(NamedTuple):
    type: str
    edges: list
    read: object = int  # from bits to what a reference takes


def _bits(form, value):
    return int.from_bytes(struct.pack(form, value), "little")


KINDS = {
    "r": Kind("unsigned", WORDS),
    "l": Kind("unsigned long long", LONGS),
    "h": Kind("unsigned short", HALVES),
    "p": Kind("unsigned", [a | b << 16 for a, b in zip(HALVES * 2, HALVES[::-1] + HALVES[1:] + [0], strict=True)]),
    "f": Kind("float", [_bits("<f", each) for each in REALS], lambda bits: np.uint32(bits).view(np.float32)),
    "d": Kind(
        "double",
        [_bits("<d", each) for each in (*REALS, 1.7e308, 5e-324, -3e-300)],
        lambda bits: np.uint64(bits).view(np.float64),
    ),
}


class Case(NamedTuple):
    name: str
    kinds: str  # of the result `x` and of the inputs `a`, `b`, ...
    code: str
    reference: object  # gives an integer, a float, or a list of 16-bit floats; None where the result is undefined
    tolerance: float = 0.0


def _rows(kinds):
    generator = random.Random(kinds)
    edges = [KINDS[kind].edges for kind in kinds]
    same = [[each[index % len(each)] for each in edges] for index in range(len(WORDS))]
    return same + [[generator.choice(each) for each in edges] for _ in range(ROWS - len(same))]


def source_of(cases):
    lines = ["template <class T> __device__ T as(unsigned long long b) { T v; memcpy(&v, &b, sizeof v); return v; }"]
    lines.append("__global__ void each_case(const unsigned long long* in, unsigned long long* out);")
    for number, case in enumerate(cases):
        result, *inputs = (KINDS[kind].type for kind in case.kinds)
        names = "".join(f" {kind} {'abcd'[at]} = as<{kind}>(in[{at}]);" for at, kind in enumerate(inputs))
        lines += [
            f"__device__ void case{number}(const unsigned long long* in, unsigned long long* out) {{",
            f"  {result} x = 0;{names}\n  {case.code};\n  memcpy(out, &x, sizeof x);\n}}",
        ]
    calls = "".join(f"  case{number}(in + {4 * number}, out + {number});\n" for number in range(len(cases)))
    lines.append(f"__global__ void each_case(const unsigned long long* in, unsigned long long* out) {{\n{calls}}}\n")
    return "#include <cstring>\n" + "\n".join(lines)


def wrong_results(cases, source):
    """`source` is that of `source_of`, fixed."""
    rows = [_rows(case.kinds[1:]) for case in cases]
    words = (value for row in range(ROWS) for each in rows for value in (each[row] + [0] * 4)[:4])
    driver = f"""
        static const char* text = "{" ".join(f"{word:x}" for word in words)}";
        int main() {{
          unsigned long long in[{4 * len(cases)}];
          for (int row = 0; row < {ROWS}; ++row) {{
            unsigned long long out[{len(cases)}] = {{}};
            for (auto& word : in) word = strtoull(text, const_cast<char**>(&text), 16);
            each_case<<<1, 1>>>(in, out);
            for (auto word : out) printf("%llx ", word);
          }}
        }}"""
    outcome = proving.run(source + driver, 64, hip=True)
    results = [int(word, 16) for word in outcome.output.split()]
    assert len(results) == ROWS * len(cases), outcome.errors
    wrong = {}
    with np.errstate(all="ignore"):
        for index, got in enumerate(results):
            case, row = cases[index % len(cases)], rows[index % len(cases)][index // len(cases)]
            wanted = case.reference(*(KINDS[kind].read(bits) for kind, bits in zip(case.kinds[1:], row, strict=True)))
            if not _agrees(got, wanted, case):
                wrong.setdefault(case.name, f"{[hex(each) for each in row]} gives {got:#x}, not {wanted}")
    return wrong


def _agrees(got, wanted, case):
    kind = case.kinds[0]
    if isinstance(wanted, list):
        values = [half(bits) if isinstance(wanted[0], np.float16) else brain(bits) for bits in parts(got, 16)]
        return all(_is_near(*pair, case.tolerance) for pair in zip(values, wanted, strict=False))
    if kind in "fd" and wanted is not None:
        value = KINDS[kind].read(got)
        return _is_near(value, type(value)(wanted), case.tolerance)
    return wanted is None or got == int(wanted) % (1 << {"h": 16, "l": 64}.get(kind, 32))


def _is_near(got, wanted, tolerance):
    if math.isnan(wanted):
        return math.isnan(got)
    return math.isclose(got, wanted, rel_tol=tolerance) and (got != 0 or np.signbit(got) == np.signbit(wanted))
