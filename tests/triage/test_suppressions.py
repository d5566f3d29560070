import json

import pytest

from support import audit_sources, findings, flagged_lines, write_tree
from wavescope.cli import main

KERNELS = """\
{top}
{above}
template <int N>
__global__ void first(unsigned* out) {{ {head}
    {before}
    unsigned a = {middle}
        __ballot(out[threadIdx.x] & 1); {after}
    unsigned b = __ballot(out[threadIdx.x] & 2);
    out[2] = a + b;
}}
__global__ void second(unsigned* out) {{
    unsigned c = __ballot(out[threadIdx.x] & 1);
    out[1] = c;
}}
"""
SHARED = """\
#define LANES 32 {define}
{above}
__global__ void first(float* out) {{ float sum = out[threadIdx.x];
    for (int offset = LANES / 2; offset > 0; offset /= 2) sum += __shfl_down(sum, offset);
    if (threadIdx.x % warpSize == 0) out[threadIdx.x / warpSize] = sum;
}}
{second}
__global__ void second(float* out) {{ float top = out[threadIdx.x];
    for (int offset = LANES / 2; offset > 0; offset /= 2) top = fmaxf(top, __shfl_down(top, offset));
    if (threadIdx.x % warpSize == 0) out[threadIdx.x / warpSize] = top;
}}
"""
CUDNN = """\
#include <cudnn.h>
void start(cudnnHandle_t* handle) {{ {start}
    cudnnCreate(handle);
}}
"""
IGNORE = "// wavescope: ignore[warp] NVIDIA only"


class Blank(dict):
    def __missing__(self, key):
        return ""


def audit(template, targets=("gfx942",), **comments):
    return audit_sources(template.format_map(Blank(comments)), targets)


def faulty_names(result, status="open"):
    """Which of the ballots `a`, `b` and `c` have a finding of this status."""
    names = {6: "a", 7: "a", 8: "b", 12: "c"}
    return "".join(sorted({names[line] for line in flagged_lines(result, "warp", status) if line in names}))


@pytest.mark.parametrize(
    ("comments", "left"),
    [
        ({}, "abc"),
        ({"after": IGNORE}, "bc"),
        ({"middle": IGNORE}, "bc"),
        ({"before": IGNORE}, "bc"),
        ({"before": "/* wavescope: ignore[ptx, WARP] - NVIDIA only */"}, "bc"),
        ({"before": "// NOLINT wavescope: ignore[all] NVIDIA only"}, "bc"),
        ({"above": IGNORE}, "c"),
        ({"head": IGNORE}, "c"),
        ({"top": IGNORE, "above": "// The first kernel."}, "c"),
        ({"after": "// wavescope: ignore-file[warp] NVIDIA only"}, ""),
        ({"after": "// wavescope: ignore[ptx] another rule"}, "abc"),
        ({"after": f'puts("{IGNORE}");'}, "abc"),
    ],
)
def test_a_comment_covers_its_statement_function_or_file(comments, left):
    result = audit(KERNELS, **comments)
    assert faulty_names(result) == left
    assert set(faulty_names(result, "suppressed")) == set("abc") - set(left)
    assert {each.status_reason for each in findings(result, status="suppressed")} <= {"NVIDIA only"}


def test_a_suppressed_finding_costs_nothing():
    result = audit(KERNELS, above=IGNORE)
    assert [kernel.targets["gfx942"].tier == "ready" for kernel in result.kernels] == [True, False]
    assert result.warnings == []


@pytest.mark.parametrize(
    ("comment", "warning"),
    [
        ("// wavescope: ignore[wrap] typo", "suppression of unknown rule 'wrap'; the nearest is 'warp'"),
        ("// wavescope: ignore[warp, ptx] half used", "unused suppression of 'ptx'"),
        ("// wavescope: ignore", "not a suppression"),
        ("// wavescope: ignore[] nothing", "not a suppression"),
        ("// wavescope: disable=warp", "not a suppression"),
    ],
)
def test_unknown_unused_and_malformed_comments_are_reported(comment, warning):
    (reported,) = audit(KERNELS, after=comment).warnings
    assert reported.startswith(f"a.cu:7: {warning}")


def test_prose_guarded_code_and_other_targets_give_no_warning():
    assert audit(KERNELS, top="// Checked with wavescope: see the README.").warnings == []
    assert audit(SHARED, ["gfx1100"], define="// wavescope: ignore[warp/mixed-width] wave64 only").warnings == []
    guarded = audit(KERNELS + "#endif\n", top="#ifndef __HIP_PLATFORM_AMD__", after=IGNORE)
    assert (guarded.warnings, faulty_names(guarded)) == ([], "")


def test_a_shared_cause_stays_open_until_it_or_all_its_uses_are_suppressed():
    def open_kernels(**comments):
        faults = [each for each in findings(audit(SHARED, **comments)) if each.impact == "wrong-result"]
        return sorted({kernel for each in faults for kernel in each.kernels})

    assert open_kernels() == ["a.cu::first", "a.cu::second"]
    assert open_kernels(above=IGNORE) == ["a.cu::second"]
    assert open_kernels(above=IGNORE, second=IGNORE) == []
    assert open_kernels(define=IGNORE) == []


def test_a_comment_on_one_statement_of_a_silent_fault_covers_the_others_in_its_function():
    source = """\
__global__ void count(int* out) {{
    unsigned votes = __ballot(out[threadIdx.x] & 1); {ballot}
    out[1] = __popc(votes); {count}
}}
"""
    assert flagged_lines(audit(source), "warp") == [2, 3]
    for result in (audit(source, ballot=IGNORE), audit(source, count=IGNORE)):
        assert (flagged_lines(result, "warp"), result.warnings) == ([], [])


def test_a_fault_between_a_helper_and_its_kernels_is_suppressed_kernel_by_kernel():
    source = """\
__device__ float total(float sum) {{
    for (int offset = 16; offset > 0; offset /= 2) sum += __shfl_down(sum, offset);
    return sum;
}}
""" + "".join(
        f"__global__ void {name}(float* out) {{{{ {{{name}}}\n"
        "    float sum = total(out[threadIdx.x]);\n"
        "    if (threadIdx.x % warpSize == 0) out[threadIdx.x / warpSize] = sum;\n}}\n"
        for name in ("first", "second")
    )
    assert [each.kernels for each in findings(audit(source, first=IGNORE), "warp")] == [["a.cu::second"]]
    assert findings(audit(source, first=IGNORE, second=IGNORE), "warp") == []


def test_build_errors_of_one_mask_are_suppressed_one_by_one_or_at_the_mask():
    source = """\
#define FULL 0xffffffff {define}
__global__ void swap(int* out) {{
    out[0] = __shfl_xor_sync(FULL, out[0], 1); {first}
    out[1] = __shfl_xor_sync(FULL, out[1], 2); {second}
}}
"""
    assert flagged_lines(audit(source, first=IGNORE), "warp/narrow-mask") == [1, 4]
    assert flagged_lines(audit(source, first=IGNORE, second=IGNORE), "warp/narrow-mask") == []
    assert flagged_lines(audit(source, define=IGNORE), "warp/narrow-mask") == []


def test_a_grouped_finding_loses_only_the_covered_places():
    result = audit(CUDNN, start="// wavescope: ignore[library] replaced soon")
    assert flagged_lines(result, "library") == [1]
    assert 3 in flagged_lines(result, "library", "suppressed")
    assert len({each.fingerprint for each in result.findings}) == len(result.findings)


def test_build_files_take_comments_too():
    cmake = "project(a CUDA)\n{}\nadd_library(a a.cu)\n{}\ntarget_compile_options(a PRIVATE --expt-relaxed-constexpr)\n"
    files = {"a.cu": "__global__ void k() {}"}
    assert 5 in flagged_lines(audit_sources(files | {"CMakeLists.txt": cmake.format("", "")}), "build")
    result = audit_sources(files | {"CMakeLists.txt": cmake.format("", "# wavescope: ignore[build] nvcc only")})
    assert (5 in flagged_lines(result, "build", "suppressed"), result.warnings) == (True, [])


@pytest.mark.parametrize(
    ("config", "folder", "left"),
    [
        ("ignore = ['warp']", ".", set()),
        ("select = ['ptx']", ".", set()),
        ("[[overrides]]\npaths = ['lib/tests/']\nignore = ['all']", ".", {"lib/a.cu"}),
        ("[[overrides]]\npaths = ['lib/tests/']\nignore = ['all']", "lib", {"a.cu"}),
        ("[[overrides]]\npaths = ['lib/tests/']\nignore = ['all']", "lib/tests", set()),
        ("ignore = ['warp']\n[[overrides]]\npaths = ['b.cu']\nenable = ['warp']", ".", {"lib/tests/b.cu"}),
        ("exclude = ['lib/tests/b.cu']", "lib", {"a.cu"}),
    ],
)
def test_the_configuration_selects_rules_by_path(tmp_path, capsys, config, folder, left):
    source = KERNELS.format_map(Blank())
    write_tree(tmp_path, {"wavescope.toml": config, "lib/a.cu": source, "lib/tests/b.cu": source})
    assert main(["audit", str(tmp_path / folder), "--format=json"]) == 0
    reported = json.loads(capsys.readouterr().out)["findings"]
    assert {each["locations"][0]["path"] for each in reported if each["status"] == "open"} == left
