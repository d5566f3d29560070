"""Refactoring a kernel does not change its verdict."""

import re
from string import ascii_letters

from hypothesis import given, settings
from hypothesis import strategies as st

from warp.faulty import FAULTY
from warp.harmless import HARMLESS
from warp.programs import FIRST_LINE, launch, program, silent_faults

PROGRAMS = FAULTY | HARMLESS
OWN_NAMES = ["lane", "w", "t", "v", "o", "row", "out", "ids", "n", "s", "m", "k", "i"]
SPELLINGS = ["32", "0x20", "32u", "(1 << 5)", "(2 * 16)"]

# Each is a kernel with WIDTH for a fixed 32, and whether it is at fault.
SHAPES = [
    ("int lane = t % warpSize; REDUCE(WIDTH) if (lane == 0) out[t / warpSize] = v;", True),
    ("int lane = t % WIDTH; REDUCE(warpSize) if (lane == 0) out[t / WIDTH] = v;", True),
    ("REDUCE(warpSize) if (t % warpSize == 0) out[t / WIDTH] = v;", True),
    ("REDUCE(WIDTH) v = __shfl(v, 0); out[t] = v;", True),
    ("int lane = t % WIDTH; REDUCE(WIDTH) if (lane == 0) out[t / WIDTH] = v;", False),
    ("v *= out[(blockIdx.x + 7) / WIDTH]; REDUCE(warpSize) if (t % warpSize == 0) out[t / warpSize] = v;", False),
]
STEPS = "for (int o = {0} / 2; o > 0; o /= 2) v += __shfl_xor(v, o);"
REDUCTIONS = {
    "inline": ("", STEPS),
    "function": (f"__device__ float total(float v, int w) {{ {STEPS.format('w')} return v; }}", "v = total(v, {0});"),
    "reference": (f"__device__ void total(float& v, int w) {{ {STEPS.format('w')} }}", "total(v, {0});"),
    "macro": (f"#define TOTAL(v, w) {STEPS.format('(w)')}", "TOTAL(v, {0})"),
    "method": (
        f"struct Sum {{ static __device__ float of(float v, int w) {{ {STEPS.format('w')} return v; }} }};",
        "v = Sum::of(v, {0});",
    ),
}
HOMES = {  # the declaration, the use, the kernel's template head and its launch's arguments
    "literal": ("", "{0}", "", ""),
    "macro": ("#define G {0}", "G", "", ""),
    "constant": ("constexpr int G = {0};", "G", "", ""),
    "enumerator": ("enum {{ G = {0} }};", "G", "", ""),
    "member": ("struct Shape {{ static constexpr int G = {0}; }};", "Shape::G", "", ""),
    "function": ("constexpr __device__ int g() {{ return {0}; }}", "g()", "", ""),
    "template argument": ("", "G", "template <int G>", "<{0}>"),
    "default argument": ("", "G", "template <int G = {0}>", "<>"),
}


def verdict(source):
    return sorted(each.rule for each in silent_faults(source))


@settings(max_examples=60)
@given(st.sampled_from(sorted(PROGRAMS)), st.lists(st.text(ascii_letters, min_size=1, max_size=6), min_size=13))
def test_renaming(name, stems):
    new = {old: f"{stem}_{number}" for number, (old, stem) in enumerate(zip(OWN_NAMES, stems, strict=False))}
    renamed = re.sub(r"\b\w+\b", lambda word: new.get(word[0], word[0]), PROGRAMS[name])
    assert verdict(renamed) == verdict(PROGRAMS[name])


@settings(max_examples=150)
@given(*map(st.sampled_from, (SHAPES, sorted(HOMES), SPELLINGS, sorted(REDUCTIONS))), st.booleans())
def test_moving_the_constant_and_extracting_a_helper(shape, home, spelling, reduction, in_header):
    body, is_faulty = shape
    declaration, use, head, arguments = (part.format(spelling) for part in HOMES[home])
    helper, call = REDUCTIONS[reduction]
    body = re.sub(r"REDUCE\((\w+)\)", lambda match: call.format(match[1]), body).replace("WIDTH", use)
    shared = f"{declaration}\n{helper}\n"
    kernel = f"{head} __global__ void k(float* out) {{\nint t = threadIdx.x; float v = out[t];\n{body}\n}}\n"
    kernel += f"void run(float* out) {{ k{arguments}<<<1, 256>>>(out); }}\n"
    files = {"a.cu": '#include "a.cuh"\n' + kernel, "a.cuh": shared} if in_header else shared + kernel
    assert bool(silent_faults(files)) == is_faulty
    assert not silent_faults(files, "gfx1250")


DEAD_CODE = [
    "int unused_lane = threadIdx.x % warpSize;",
    "int unused_half = threadIdx.x % warpSize / 32;",
    "int unused_group = threadIdx.x >> 5; (void)unused_group;",
    "if (false) out[threadIdx.x / warpSize] = 0;",
    "switch (n) { case -7: return; default: break; }",
    "for (int never = 0; never < 0; ++never) out[never] = warpSize;",
]


@settings(max_examples=60)
@given(st.sampled_from(sorted(name for name in PROGRAMS if FIRST_LINE in PROGRAMS[name])), st.sampled_from(DEAD_CODE))
def test_adding_dead_code(name, dead):
    assert verdict(PROGRAMS[name].replace(FIRST_LINE, f"{FIRST_LINE} {dead}")) == verdict(PROGRAMS[name])


LEADERS = [
    "i % W == 0",
    "!(i % W)",
    "i % W < 1",
    "0 == (i & (W - 1))",
    "i / W * W == i",
    "!(i % W > 0)",
    "(i | (W - 1)) == i",
    "i % W == W - 1",
]
JOINS = [
    "int i = t;",
    "int i = n ? t : n;",
    "int i = !n ? n : t;",
    "int i; if (n) i = t; else i = n;",
    "int i; if (!n) i = n; else i = t;",
    "int i = n; if (n != 0) i = t;",
]


@settings(max_examples=50)
@given(*map(st.sampled_from, (LEADERS, JOINS, ("32", "warpSize"), ("32", "warpSize"))))
def test_swapping_arms_and_respelling_the_predicate(leader, join, summed, led):
    body = f"{join} {STEPS.format(summed)} if ({leader.replace('W', led)}) atomicAdd(out, v);"
    assert verdict(program(body, launch("1, 256"))) == ([] if summed == led else ["warp/mixed-width"])


STORE = "if (t % warpSize == 0) out[t / warpSize] = v;"


@settings(max_examples=12)
@given(st.permutations(["int", "double", "long", "float"]), st.sampled_from(["float", "double"]))
def test_reordering_overloads(types, faulty):
    widths = {each: "32" if each == faulty else "warpSize" for each in types}
    overloads = [f"__device__ {each} total({each} v) {{ {STEPS.format(widths[each])} return v; }}" for each in types]
    source = program(f"v = total(v); {STORE}", launch("1, 256"), "\n".join(overloads))
    assert verdict(source) == (["warp/mixed-width"] if faulty == "float" else [])


@settings(max_examples=12)
@given(st.permutations(["1, 32", "2, 32", "1, 16", "dim3(2, 2), 32", "4, 8", "3, 32", "1, 256"]), st.booleans())
def test_reordering_launches(shapes, has_two_groups):
    launches = "\n".join(launch(shape) for shape in shapes if has_two_groups or shape != "1, 256")
    source = program("out[t / 32 * 32 + t % 32] = __shfl(v, 0);", launches)
    assert verdict(source) == (["warp/cross-group"] if has_two_groups else [])


@settings(max_examples=6)
@given(st.permutations(["v = total(v, 32);", "a = total(x[1], warpSize);", "b = total(x[2], warpSize);"]))
def test_reordering_calls_of_a_lambda(calls):
    total = f"auto total = [&](float v, int w) {{ {STEPS.format('w')} return v; }};"
    stores = "if (t % warpSize == 0) { out[t / warpSize] = v; out[9 + t / warpSize] = a + b; }"
    source = program(f"{total} float a, b; {' '.join(calls)} {stores}", launch("1, 256"))
    assert verdict(source) == ["warp/mixed-width"]
