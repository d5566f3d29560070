"""Evaluation leaves out text and calls that cannot matter. These are the ones that look alike and do matter."""

import pytest

from support import audit_sources, findings, marked_lines
from warp.programs import SUM_OVER_WAVE, faulty_lines, launch, program, silent_faults

STORE_PER_GROUP = "if (t % n == 0) out[t / n] = v;"


def test_a_width_among_a_launchs_arguments_is_found_where_it_is_written():
    launches = "  if (n) k<<<1, 256>>>(x, out,\n      ids, 32);\n  else k<<<2, 128>>>(x, out,\n      ids, 32);"
    source = program(f"{SUM_OVER_WAVE}\n{STORE_PER_GROUP}", launches)
    lines = source.split("\n")
    places = {(at.line, at.column, at.end_column) for each in silent_faults(source) for at in each.locations}
    written = {(number, 12, 14) for number, line in enumerate(lines, 1) if line.endswith("ids, 32);")}
    assert len(written) == 2 and written <= places


def test_three_closing_angles_are_no_launch():
    before = "template <class T> __device__ unsigned low(unsigned mask) { return __popc(mask); } // expect"
    source = program("out[t] = low<A<B<int>>>(__ballot(v > 0));", before=before)
    assert set(marked_lines(source)) <= faulty_lines(source)


@pytest.mark.parametrize(
    ("before", "host"),
    [
        ("", "TORCH_CHECK(p.warpSize == 32);"),
        ("constexpr int kTile = 32;", "int size = p.warpSize;\nTORCH_CHECK(size == kTile);"),
        ("constexpr int kTile = 32;\nint ask() { return C10_WARP_SIZE; }", "int s = ask();\nCHECK_EQ(s, kTile);"),
        ("void demand(int size) { TORCH_CHECK(size == 32); }", "demand(p.warpSize);"),
    ],
)
def test_a_check_of_the_width_is_evaluated(before, host):
    source = program("out[t] = v;", f"TORCH_CHECK(n > 0);\n{host}\n{launch('1, 64')}", before)
    assert len(findings(audit_sources(source), "warp/size-check")) == 1


@pytest.mark.parametrize(
    "call",
    [
        "cudaFuncSetAttribute(k, cudaFuncAttributeMaxDynamicSharedMemorySize, 100000)",
        "cudaLaunchKernel((void*)k, 1, 64, 0, 100000, 0)",
    ],
)
def test_a_call_inside_a_check_is_evaluated(call):
    audit = audit_sources(program("out[t] = v;", f"CUDA_CHECK({call});"))
    assert len(findings(audit, "arch/shared-memory-limit")) == 1


def test_a_check_in_device_code_is_evaluated():
    before = "template <class T> __device__ void demand(T all) { KERNEL_ASSERT(all == 0xffffffff); } // expect"
    source = program("demand(__ballot(v > 0));", before=before)
    assert set(marked_lines(source)) <= faulty_lines(source)


def test_a_repeated_helper_hands_on_the_width_of_each_call():
    before = "__device__ int same(int n) { return n; }"
    body = f"int tile = same(32);\nint lanes = same(32); // expect\n{SUM_OVER_WAVE}\n"
    body += "if (t % lanes == 0) out[t / lanes] = v;"
    source = program(body, before=before)
    [marked] = marked_lines(source)
    assert marked in faulty_lines(source) and marked - 1 not in faulty_lines(source)


def test_a_repeated_helper_writes_through_its_reference_each_time():
    before = "__device__ void set(int& n) { n = 32; } // expect"
    body = f"int a = 0, b = 0; set(a); set(b);\n{SUM_OVER_WAVE}\nif (t % b == 0) out[t / b] = v;"
    source = program(body, before=before)
    assert set(marked_lines(source)) <= faulty_lines(source)


def test_shared_arrays_are_counted_beside_statements_that_are_not_read():
    body = "for (int i = 0; i < n; ++i) {\nout[i] = v;\n}\n__shared__ float a[10000];\nif (n) {\nv = 0;\n}\n"
    audit = audit_sources(program(body + "__shared__ float b[10000];"))
    [finding] = findings(audit, "arch/shared-memory-limit")
    assert "78.1 KiB" in finding.message
