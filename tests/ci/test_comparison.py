"""What a comparison of real sources calls fixed, on which GPU, and over which scope."""

import json

import pytest

from ci.repositories import Repo
from ci.sources import clean, faulty
from wavescope.cli import main

DOT = "__global__ void dot(int* p) {\n%s\n}\n"
NVIDIA_ONLY = "  *p = __dp4a(*p, *p, 0);"
SHARED = """\
__device__ int product(int x) { return __dp4a(x, x, 0); }
__global__ void left(int* p) { *p = product(*p); }
__global__ void right(int* p) { *p = product(*p) + 1; }
void run_left(int* p) { left<<<1, 64>>>(p); }
"""
ROWS = """\
#define ONCE(x) if (first) x;
#define ROWS(n) rows<<<n / 32, 1024>>>(out)
__global__ void rows(float* out) {
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / warpSize;
    out[row * 99 + threadIdx.x %% warpSize] = 1;
}
void run(float* out, float* more, int count, bool first) {
%s
}
"""
BASELINE, DIFF = "--baseline=../baseline.json", "--diff=HEAD"


@pytest.fixture
def project(tmp_path, monkeypatch, capsys):
    """Commits files and writes their baseline; the result audits after an edit."""
    monkeypatch.delenv("PRE_COMMIT", raising=False)

    def audit(*arguments):
        assert main(["audit", "--format=json", "--jobs=1", *arguments]) == 0
        return json.loads(capsys.readouterr().out)

    def start(files, *arguments, targets=("--target=gfx942",), git=True):
        repo = Repo.create(tmp_path / "project", files) if git else Repo(tmp_path / "project")
        repo.write(files)
        monkeypatch.chdir(repo.root)
        (tmp_path / "baseline.json").write_text(json.dumps(audit(*targets, *arguments)))

        def after(edits, *arguments):
            repo.write(edits)
            return audit(*targets, *arguments)

        return after

    return start


def fixed(audit, rule=""):
    found = (each for each in audit["comparison"]["fixed"] if each["rule"].startswith(rule))
    return [(each["locations"][0]["path"], each["targets"]) for each in found]


def new_lines(audit):
    return [place["line"] for each in audit["findings"] for place in each["locations"] if place["new"]]


@pytest.mark.parametrize("comparison", [BASELINE, DIFF])
@pytest.mark.parametrize(
    ("source", "is_fixed"),
    [
        (DOT % "  *p *= *p;", True),
        (DOT % f"#ifdef __HIP_PLATFORM_AMD__\n  *p *= *p;\n#else\n{NVIDIA_ONLY}\n#endif", True),
        (DOT % f"#ifdef USE_ROCM\n  *p *= *p;\n#endif\n#ifndef USE_ROCM\n{NVIDIA_ONLY}\n#endif", True),
        (DOT % f"#ifndef __HIP_PLATFORM_AMD__\n{NVIDIA_ONLY}\n#endif", False),
        (DOT % f"#ifdef USE_ROCM\n  assert(false);\n#else\n{NVIDIA_ONLY}\n#endif", False),
        (f"#ifndef USE_ROCM\n{DOT % NVIDIA_ONLY}#endif\n", False),
    ],
    ids=["mended", "fallback", "fallback beside", "bare guard", "assertion", "whole kernel"],
)
def test_a_guard_fixes_a_fault_only_with_something_in_its_place(project, comparison, source, is_fixed):
    after = project({"a.cu": DOT % NVIDIA_ONLY})
    assert len(fixed(after({"a.cu": source}, comparison))) == is_fixed


def test_a_silent_fault_that_is_guarded_out_or_left_out_of_the_build_is_not_fixed(project):
    build = "project(p)\nif(USE_ROCM)\n  add_library(p b.cu%s)\nelse()\n  add_library(p a.cu b.cu)\nendif()\n"
    after = project({"a.cu": faulty("a"), "b.cu": clean("b"), "CMakeLists.txt": build % " a.cu"})
    assert fixed(after({"a.cu": f"#ifndef USE_ROCM\n{faulty('a')}#endif\n"}, DIFF)) == []
    audit = after({"a.cu": faulty("a"), "CMakeLists.txt": build % ""}, DIFF)
    assert ([note["path"] for note in audit["coverage"]["not_built"]], fixed(audit, "warp")) == (["a.cu"], [])


def test_a_fallback_for_one_gpu_fixes_it_there_and_its_removal_is_new_there(project):
    partly = DOT % f"#ifdef __gfx950__\n  *p *= *p;\n#else\n{NVIDIA_ONLY}\n#endif"
    after = project(
        {"a.cu": DOT % NVIDIA_ONLY, "b.cu": partly.replace("dot", "b")}, targets=["--target=gfx942", "--target=gfx950"]
    )
    audit = after({"a.cu": partly, "b.cu": (DOT % NVIDIA_ONLY).replace("dot", "b")}, DIFF)
    assert fixed(audit) == [("a.cu", ["gfx950"])]
    (new,) = (each for each in audit["findings"] if each["status"] == "open")
    assert (new["locations"][0]["path"], new["targets"]) == ("b.cu", ["gfx950"])
    by_fingerprint = {each["fingerprint"]: each for each in audit["findings"]}
    assert len(by_fingerprint) == len(audit["findings"])
    for target, effort in audit["effort"].items():
        items = [*effort["plan"], *(item for each in audit["kernels"] for item in each["targets"][target]["breakdown"])]
        assert all(target in by_fingerprint[each]["targets"] for item in items for each in item["findings"])


TREE = {"gpu/a.cu": SHARED, "gpu/b.cu": faulty("b") + clean("fine"), "lib/c.cu": faulty("c")}
NARROWER = [["--exclude=lib/"], ["--entry=run_left"], ["gpu"], ["gpu/a.cu"]]


def totals(audit):
    comparison = audit["comparison"]
    change = comparison["effort"]["gfx942"]
    pairs = ("lines_before", "lines_after"), ("ready_before", "ready_after")
    return [(comparison["kernels_before"], comparison["kernels_after"]), *((change[a], change[b]) for a, b in pairs)]


@pytest.mark.parametrize("git", [True, False])
@pytest.mark.parametrize("narrower", NARROWER, ids=" ".join)
def test_a_narrower_audit_fixes_nothing_and_keeps_its_totals(project, narrower, git):
    after = project(TREE, git=git)
    audit = after({}, BASELINE, *narrower)
    assert (fixed(audit), new_lines(audit)) == ([], [])
    kernels, effort = len(audit["kernels"]), audit["effort"]["gfx942"]
    assert totals(audit) == [
        (figure, figure) for figure in (kernels, effort["total"]["lines"], effort["tiers"]["ready"])
    ]
    assert audit["comparison"]["scope"].startswith("the audits differ in scope")
    assert audit["comparison"]["scope"] in audit["warnings"]

    audit = after({"gpu/a.cu": SHARED.replace("__dp4a(x, x, 0)", "x * x")}, BASELINE, *narrower)
    assert [path.rpartition("/")[2] for path, _ in fixed(audit)] == ["a.cu"]
    assert totals(audit)[1] == (effort["total"]["lines"], audit["effort"]["gfx942"]["total"]["lines"])


@pytest.mark.parametrize("narrower", NARROWER, ids=" ".join)
def test_a_wider_audit_compares_its_totals_over_the_baselines_scope(project, narrower):
    audit = project(TREE, *narrower)({}, BASELINE)
    assert all(before == after for before, after in totals(audit))
    assert new_lines(audit) and audit["comparison"]["scope"]


def test_a_deleted_file_is_fixed_but_one_that_is_now_ignored_is_not(project):
    after = project(TREE, git=False)
    assert fixed(after({".gitignore": "lib/\n"}, BASELINE)) == []
    audit = after({".gitignore": None, "lib/c.cu": None}, BASELINE)
    assert (fixed(audit), audit["comparison"]["scope"]) == ([("lib/c.cu", ["gfx942"])], "")


def test_code_that_an_entry_no_longer_reaches_is_not_fixed(project):
    after = project({"a.cu": SHARED})
    assert fixed(after({"a.cu": SHARED.replace("product(*p); }", "1; }")}, DIFF, "--entry=run_left")) == []


@pytest.mark.parametrize(
    ("launch", "further"),
    [
        ("ONCE((rows<<<count / 32, 1024>>>(out)));", "ONCE((rows<<<count / 32, 1024>>>(more)));"),
        ("rows<<<count / 32, 1024>>>(out);", "ONCE((rows<<<count/32, 1024>>>(\n  more)));"),
        ("ROWS(count);", "ROWS(count);"),
    ],
)
def test_a_further_launch_of_a_known_faulty_shape_is_new(project, launch, further):
    after = project({"a.cu": ROWS % launch})
    assert new_lines(after({"a.cu": ROWS % f"{launch}\n{further}"}, DIFF)) == [9]


def test_a_launch_that_reads_the_same_with_other_values_is_not(project):
    launch = "rows<<<blocks, 1024>>>(out);"
    before = f"int blocks = count / 32;\n{launch}"
    after = project({"a.cu": ROWS % before})
    mended = "cudaDeviceProp device;\ncudaGetDeviceProperties(&device, 0);\nblocks = count * device.warpSize / 1024;"
    audit = after({"a.cu": ROWS % f"{before}\n{mended}\n{launch}"}, DIFF)
    assert (new_lines(audit), {each["status"] for each in audit["findings"]}) == ([], {"baselined"})
