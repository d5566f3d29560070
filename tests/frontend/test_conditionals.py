"""Which `#if` branches the AMD build sees."""

import pytest

from support import audit_sources, findings, write_tree
from wavescope import limits

PTX = '__global__ void k(int* x) { asm("mov.u32 %0, %%laneid;" : "=r"(*x)); }\n'


def status(source, targets=("gfx942",), **options):
    [finding] = audit_sources(source, targets, **options).findings
    return finding.status


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("0", "guarded"),
        ("!defined(USE_ROCM)", "guarded"),
        ("!defined(__HIP_PLATFORM_AMD__) && defined(FAST)", "guarded"),
        ("defined(__HIPCC__)", "open"),
        ("HIP_VERSION_MAJOR < 6", "guarded"),
        ("defined(SOMETHING_UNKNOWN)", "open"),
        ("(1 << 3) + 1 == 9 ? 0 : 1", "guarded"),
    ],
)
def test_condition(condition, expected):
    assert status(f"#if {condition}\n{PTX}#endif\n") == expected


def test_later_branches_are_dead_once_one_is_taken():
    assert status(f"#ifdef USE_ROCM\n#elif defined(OTHER)\n#else\n{PTX}#endif\n") == "guarded"


def test_a_switch_that_the_project_derives_in_a_header():
    header = "#if defined(__HIPCC__)\n#define NATIVE 0\n#else\n#define NATIVE 1\n#endif\n"
    assert status({"a.cu": f'#include "p.h"\n#if NATIVE\n{PTX}#endif\n', "p.h": header}) == "guarded"


def test_flags_decide_what_the_tree_leaves_open():
    source = f"#if LEVEL > 1\n{PTX}#endif\n"
    assert status(source, defines=["LEVEL=2"]) == "open"
    assert status(source, defines=["LEVEL=1"]) == "guarded"
    assert status(source, undefines=["LEVEL"]) == "guarded"


def test_an_include_folder_outside_the_tree(tmp_path):
    write_tree(tmp_path, {"config.h": "#define NATIVE 0\n"})
    assert status(f'#include "config.h"\n#if NATIVE\n{PTX}#endif\n', include_dirs=[tmp_path]) == "guarded"


def test_each_target_has_its_own_answer():
    source = PTX.replace("{ ", "{\n#ifndef __gfx942__\n").replace(" }", "\n#endif\n}")
    audit = audit_sources(source, ["gfx942", "gfx950"])
    assert {(each.category, each.status, *each.targets) for each in audit.findings} == {
        ("ptx", "guarded", "gfx942"),
        ("arch", "open", "gfx942"),  # nothing is left of the kernel there
        ("ptx", "open", "gfx950"),
    }


def test_arms_that_each_close_the_namespace_are_both_read():
    arms = "#ifdef OLD\n__global__ void k() {}\n}\n#else\n__global__ void k(int* x) { *x = 1; }\n}\n#endif\n"
    audit = audit_sources(f"namespace n {{\n{arms}__global__ void after() {{}}\n")
    assert [kernel.name for kernel in audit.kernels] == ["n::k", "n::k", "after"]
    assert not audit.coverage.partial


def test_a_function_past_the_size_limit_keeps_its_token_rules_and_is_named(monkeypatch):
    monkeypatch.setattr(limits, "MAX_FUNCTION_BYTES", 20)
    audit = audit_sources(PTX)
    assert findings(audit, "ptx")[0].kernels == ["a.cu::k"]
    assert "only rules that read tokens" in audit.coverage.partial[0].reason


def test_a_much_included_header_still_defines_its_macros_and_can_be_configured():
    count = 60
    files = {f"u{n:03}.cu": f'#include "p.h"\n#if NATIVE\n{PTX}#endif\n' for n in range(count)}
    files["p.h"] = "#ifndef WANT_NATIVE\n#define WANT_NATIVE 0\n#endif\n#define NATIVE WANT_NATIVE\n"
    files["z.cu"] = "#define WANT_NATIVE 1\n" + files["u000.cu"]
    audit = audit_sources(files, undefines=["WANT_NATIVE"])
    assert [each.locations[0].path for each in findings(audit)] == ["z.cu"]


def test_a_much_included_header_is_configured_by_another_header_in_the_last_unit():
    files = {f"u{n:03}.cu": '#include "p.h"\n' for n in range(60)}
    files["p.h"] = f"#ifndef NATIVE\n#define NATIVE 0\n#endif\n#if NATIVE\n{PTX}#endif\n"
    assert status(files) == "guarded"
    assert status(files | {"z.cu": '#include "on.h"\n#include "p.h"\n', "on.h": "#define NATIVE 1\n"}) == "open"


@pytest.mark.parametrize(("guard", "expected"), [("", "open"), ("#pragma once\n", "guarded")])
def test_a_file_is_read_again_at_each_include_unless_it_has_a_guard(guard, expected):
    unit = '#define NATIVE 0\n#include "p.h"\n#undef NATIVE\n#define NATIVE 1\n#include "p.h"\n'
    assert status({"a.cu": unit, "p.h": f"{guard}#if NATIVE\n{PTX}#endif\n"}) == expected


def test_a_header_sees_what_the_last_of_many_includers_defines():
    files = {f"u{n:03}.cu": '#include "p.h"\n' for n in range(40)}
    files["p.h"] = "template <class T> __global__ void k(T* x) { *x = __shfl_sync(EVERY, *x, 0); }\n"
    audit = audit_sources(files | {"z.cu": '#define EVERY 0xffffffff\n#include "p.h"\n'})
    assert "z.cu" in [place.path for each in findings(audit, "warp/narrow-mask") for place in each.locations]


def test_a_mask_is_not_at_fault_for_a_call_that_the_amd_build_skips():
    call = "#ifndef USE_ROCM\n*x = __shfl_sync(kAll, *x, 0);\n#else\n*x = __shfl(*x, 0);\n#endif\n"
    assert status(f"constexpr unsigned kAll = ~0u;\n__global__ void k(int* x) {{\n{call}}}\n") == "guarded"


def test_a_header_that_nothing_includes_goes_with_the_sources_beside_it():
    cmake = 'option(USE_HIP "" OFF)\nadd_library(ops all.cu)\n'
    cmake += "if(NOT USE_HIP)\ntarget_sources(ops PRIVATE fast/a.cu)\nendif()\n"
    assert status({"CMakeLists.txt": cmake, "all.cu": "", "fast/a.cu": "", "fast/template.cuh": PTX}) == "guarded"
