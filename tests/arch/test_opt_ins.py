"""A branch that nothing turns on is no part of the build."""

import pytest

from support import audit_sources, findings

ASM = 'asm("pmevent 1;");'


def confidence(condition, files=None, rest="#else\n*p = 1;\n"):
    source = f"__global__ void k(int* p) {{\n#if {condition}\n{ASM}\n{rest}#endif\n}}"
    [finding] = findings(audit_sources({"a.cu": source, **(files or {})}), "ptx/")
    return finding.confidence


@pytest.mark.parametrize("condition", ["defined(TRACE)", "TRACE"])
def test_a_switch_that_nothing_sets(condition):
    assert confidence(condition) == "low"


def test_a_switch_that_something_may_set():
    assert confidence("defined(TRACE)", {"Makefile": "ifdef T\nFLAGS += -DTRACE\nendif\n"}) != "low"
    assert confidence("defined(TRACE)", {"b.cu": "#define TRACE\n"}) != "low"
    assert confidence("OTHER_LIBRARY_VERSION >= 2") != "low"
    assert confidence("defined(TRACE)", rest="#else\n#error choose\n") != "low"


def test_a_switch_around_kernels_is_taken_to_be_set_somewhere():
    [finding] = findings(audit_sources(f"#ifdef TRACE\n__global__ void k() {{ {ASM} }}\n#endif"), "ptx/")
    assert finding.confidence == "medium"


def test_a_header_that_may_not_be_read_still_knows_its_own_macros():
    header = f"#define FAST 0\n__device__ void f() {{\n#if FAST\n{ASM}\n#endif\n}}"
    files = {"a.cu": '#if OTHER_VERSION > 1\n#include "a.cuh"\n#endif\n__global__ void k() { f(); }', "a.cuh": header}
    assert not findings(audit_sources(files), "ptx/")


def test_a_branch_for_nvcc_beside_one_for_hip_is_not_renamed():
    arms = f"#ifdef __CUDACC__\n{ASM}\n#endif\n\n#ifdef __HIPCC__\n*p = 1;\n#endif\n"
    assert not findings(audit_sources(f"__global__ void k(int* p) {{\n{arms}}}"))
