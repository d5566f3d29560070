"""What must hold for the estimate of any tree."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support import audit_sources

FAULTS = {
    "none": "",
    "mask": "x += __shfl_xor_sync(0xffffffff, x, 1);",
    "ballot": "unsigned m = __ballot(x > 0); x += m;",
    "lane": 'asm("mov.u32 %0, %%laneid;" : "=r"(x));',
    "matrix": 'asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0}, {%0}, {%0}, {%0};" : "+r"(x));',
    "intrinsic": "x = __dp4a(x, x, 0);",
}
HELPERS = 3

faults = st.lists(st.sampled_from(sorted(FAULTS)), min_size=1, max_size=2)
helpers = st.lists(faults, min_size=HELPERS, max_size=HELPERS)
kernels = st.lists(st.tuples(faults, st.sets(st.integers(0, HELPERS - 1))), min_size=1, max_size=3)


def estimate(helpers, kernels):
    def body(faults):
        return "".join(f"  {{ {FAULTS[fault]} }}\n" for fault in faults)

    source = "".join(f"__device__ int h{n}(int x) {{\n{body(each)}  return x;\n}}\n" for n, each in enumerate(helpers))
    for number, (own, calls) in enumerate(kernels):
        used = "".join(f"  x = h{n}(x);\n" for n in sorted(calls))
        source += f"__global__ void k{number}(int* p) {{\n  int x = *p;\n{body(own)}{used}  *p = x;\n}}\n"
    audit = audit_sources({"a.cu": source, "Makefile": "a: a.cu\n\tnvcc a.cu\n"})
    return audit.effort["gfx942"], [kernel.targets["gfx942"] for kernel in audit.kernels]


@settings(max_examples=40)
@given(helpers, kernels)
def test_shares_and_buckets_add_up_to_the_total(helpers, kernels):
    whole, parts = estimate(helpers, kernels)
    outside = sum(lines for bucket, lines in whole.buckets.items() if bucket != "kernels")
    assert sum(part.share_lines for part in parts) + outside == pytest.approx(whole.total.lines, abs=0.02)
    assert sum(step.effort.lines for step in whole.plan) == pytest.approx(whole.total.lines, abs=0.02)
    for part in parts:
        assert sum(item.lines for item in part.breakdown) == pytest.approx(part.standalone_lines, abs=0.05)
        assert part.low_lines <= part.standalone_lines <= part.high_lines
        assert (part.tier == "ready") == (part.standalone_lines == 0)


@settings(max_examples=40)
@given(helpers, kernels, st.integers(0, HELPERS - 1))
def test_fixing_a_finding_never_raises_an_estimate(helpers, kernels, fixed):
    mended = [["none", *each[1:]] if number == fixed else each for number, each in enumerate(helpers)]
    (whole, parts), (whole_after, parts_after) = estimate(helpers, kernels), estimate(mended, kernels)
    assert whole_after.total.lines <= whole.total.lines
    assert whole_after.required.lines <= whole.required.lines
    assert all(after.standalone_lines <= part.standalone_lines for part, after in zip(parts, parts_after, strict=True))


@settings(max_examples=40)
@given(helpers, kernels)
def test_a_second_caller_never_raises_a_helpers_cost(helpers, kernels):
    before = estimate(helpers, kernels)[1][0]
    after = estimate(helpers, [*kernels, (["none"], kernels[0][1])])[1][0]
    assert [(item.name, item.lines) for item in after.breakdown] == [(i.name, i.lines) for i in before.breakdown]
    assert after.share_lines <= before.share_lines + 0.01


def test_a_redesign_grows_with_the_code_around_it():
    def kernel(lines):
        work = "  x = x * 3 + p[x];\n" * lines
        [kernel] = audit_sources(f"__global__ void k(int* p, int x) {{\n{work}  {FAULTS['matrix']}\n}}\n").kernels
        return kernel.targets["gfx942"]

    assert kernel(10).tier == "rewrite"
    assert kernel(200).standalone_lines > 10 * kernel(10).standalone_lines
