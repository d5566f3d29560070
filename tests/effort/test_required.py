"""The set-up of a port, and which work a build can do without."""

import pytest

from support import audit_sources
from wavescope.effort.optional import EXTRAS, LEFT_OUT, ON_REQUEST

PLAIN = "__global__ void plain(int* p) { *p = 1; }\n"
PTX = '__global__ void special(int* p) {\n  asm("mov.u32 %0, %%laneid;" : "=r"(*p));\n}\n'
CMAKE = "project(p CXX CUDA)\nadd_library(p a.cu b.cu)\n"
PORTED = """option(USE_HIP "" OFF)
if(USE_HIP)
  enable_language(HIP)
  add_library(p a.cu)
else()
  enable_language(CUDA)
  add_library(p a.cu b.cu)
endif()
"""
SETUP = "from torch.utils.cpp_extension import CUDAExtension\nsetup(ext_modules=[CUDAExtension('p', ['a.cu'])])\n"


def effort_of(files):
    return audit_sources(files).effort["gfx942"]


def reasons(effort):
    return [part.reason for part in effort.optional]


@pytest.mark.parametrize(
    ("script", "text", "named"),
    [
        ("CMakeLists.txt", CMAKE, "CMake"),
        ("Makefile", "p: a.cu\n\tnvcc a.cu -o p\n", "Make"),
        ("gpu/build.rs", 'fn main() { Command::new("nvcc"); }\n', "project's"),
    ],
)
def test_a_port_needs_a_back_end_in_its_build_and_a_header(script, text, named):
    effort = effort_of({script: text, "a.cu": PLAIN})
    assert {"backend", "header"} <= effort.required_by_kind.keys()
    [step] = [step for step in effort.plan if script in step.paths and step.kind == "setup"]
    assert f"{named} build" in step.title
    assert sum(effort.buckets.values()) == pytest.approx(effort.total.lines, abs=0.02)


def test_pytorch_does_the_renaming_and_most_of_the_build():
    extension = effort_of({"setup.py": SETUP, "a.cu": "#include <torch/extension.h>\n" + PLAIN})
    assert extension.required_by_kind.keys() == {"backend"}
    assert extension.required.lines < effort_of({"CMakeLists.txt": CMAKE, "a.cu": PLAIN}).required.lines / 2


def test_sources_without_a_build_cost_only_their_edits():
    assert effort_of(PLAIN).total.lines == 0


def test_what_an_amd_build_leaves_out_is_only_needed_for_full_parity():
    audit = audit_sources({"CMakeLists.txt": PORTED, "a.cu": PLAIN, "b.cu": PTX})
    effort = audit.effort["gfx942"]
    assert (effort.amd_backend, effort.required.lines, reasons(effort)) == ("CMakeLists.txt", 0, [LEFT_OUT])
    assert effort.total.lines == effort.optional[0].lines > 0
    assert [kernel.targets["gfx942"].optional for kernel in audit.kernels] == ["", LEFT_OUT]


def test_what_a_version_test_hides_is_required_where_nobody_chose_to_leave_it_out():
    hidden = PTX.replace("  asm", "#if __CUDA_ARCH__ >= 800\n  asm").replace("));\n", "));\n#endif\n")
    effort = effort_of({"CMakeLists.txt": CMAKE, "a.cu": PLAIN, "b.cu": hidden})
    assert effort.required_by_kind["ptx"] > 0 and not effort.optional


@pytest.mark.parametrize("path", ["tests/b.cu", "src/examples/b.cu", "src/b_test.cu", "benchmarks/b.cu"])
def test_tests_and_examples_are_optional(path):
    effort = effort_of({"a.cu": PLAIN, path: PTX})
    assert (effort.required.lines, reasons(effort), effort.optional[0].paths) == (0, [EXTRAS], [path])


@pytest.mark.parametrize("path", ["src/contest/b.cu", "src/samples.cu", "src/latest.cu"])
def test_a_name_that_only_looks_like_a_tests_is_required(path):
    assert not effort_of({"a.cu": PLAIN, path: PTX}).optional


def test_examples_are_required_in_a_tree_of_nothing_else():
    effort = effort_of({"examples/a.cu": PLAIN, "examples/b.cu": PTX})
    assert effort.required.lines > 0 and not effort.optional


def test_a_header_that_only_tests_include_is_required():
    effort = effort_of({"include/b.cuh": PTX, "tests/a.cu": '#include "../include/b.cuh"\n' + PLAIN})
    assert effort.required.lines > 0 and not effort.optional


@pytest.mark.parametrize(("default", "expected"), [("OFF", [ON_REQUEST]), ("ON", [])])
@pytest.mark.parametrize(
    ("command", "files"),
    [
        ("target_sources(p PRIVATE c.cu)", {"c.cu": '#include "c.cuh"\n', "c.cuh": PTX}),
        ("target_compile_definitions(p PRIVATE EXTRA)", {"b.cu": f"#ifdef EXTRA\n{PTX}#endif\n"}),
    ],
)
def test_a_part_behind_a_build_option_is_optional_while_that_is_off(default, expected, command, files):
    script = f'{CMAKE}option(WITH_EXTRA "" {default})\nif(WITH_EXTRA)\n  {command}\nendif()\n'
    effort = effort_of({"CMakeLists.txt": script, "a.cu": PLAIN, "b.cu": PLAIN} | files)
    assert reasons(effort) == expected
    assert [step.optional for step in effort.plan] == sorted(step.optional for step in effort.plan)


def test_the_option_that_turns_the_gpu_code_on_makes_none_of_it_optional():
    script = 'add_library(p a.cu)\noption(FAST "" OFF)\nif(FAST)\n  target_sources(p PRIVATE b.cu c.cu d.cu)\nendif()\n'
    assert not effort_of({"CMakeLists.txt": script, "a.cu": PLAIN, "b.cu": PTX, "c.cu": PLAIN, "d.cu": PLAIN}).optional


def test_a_macro_that_no_script_defines_makes_nothing_optional():
    assert not effort_of({"CMakeLists.txt": CMAKE, "a.cu": PLAIN, "b.cu": f"#ifdef HAVE_X\n{PTX}#endif\n"}).optional


def test_the_range_is_at_most_six_times_wide_and_the_days_follow_the_lines():
    audit = audit_sources({"CMakeLists.txt": CMAKE, "a.cu": PLAIN, "b.cu": PTX})
    required = audit.effort["gfx942"].required
    assert required.low_days < required.days < required.high_days <= 6.01 * required.low_days
    assert required.days == pytest.approx(required.lines / 30, abs=0.01)


def test_an_amd_back_end_is_seen_in_a_script_that_is_not_followed():
    effort = effort_of({"build.rs": 'fn main() { Command::new(if amd { "hipcc" } else { "nvcc" }); }', "a.cu": PLAIN})
    assert (effort.amd_backend, effort.total.lines) == ("build.rs", 0)


def test_what_only_a_separate_build_compiles_is_optional():
    scripts = {"Makefile": "p: a.cu\n\tnvcc a.cu\nclean:\n\trm *.o\n", "dev/Makefile": "b: b.cu\n\tnvcc b.cu\n"}
    [part] = effort_of(scripts | {"a.cu": PLAIN, "dev/b.cu": PTX}).optional
    assert (part.reason, part.paths[0]) == (ON_REQUEST, "dev/b.cu")


def test_a_back_end_is_no_longer_than_the_scripts_that_are_there():
    script = CMAKE + "".join(f"set(V{number} 1)\n" for number in range(300))
    small, large = (effort_of({"CMakeLists.txt": each, "a.cu": PLAIN}).required_by_kind for each in (CMAKE, script))
    assert small["backend"] == 2 and 50 < large["backend"] < 300


def test_the_effort_after_the_fix_is_that_of_the_tree_without_those_findings():
    mask = "__global__ void sum(int* p) { *p += __shfl_xor_sync(0xffffffff, *p, 1); }\n"
    files = {"CMakeLists.txt": CMAKE, "b.cu": PTX.replace("mov.u32", "unheard.of").replace(", %%laneid", "")}
    before, after = effort_of(files | {"a.cu": mask}), effort_of(files | {"a.cu": PLAIN})
    assert before.after_fix == after.required and after.required.lines < before.required.lines
    assert before.plan[-1].kind == "setup" and before.plan[-1].effort.lines == after.required_by_kind["unseen"]


def test_calls_from_another_language_are_priced_by_the_line():
    calls = "// cudaFree is not called\nunsafe { cudaMalloc(p, n); }\nlet n = 1;\nunsafe { cuInit(0); }\n"
    effort = effort_of({"build.rs": 'fn main() { run("nvcc"); }', "a.cu": PLAIN, "src/gpu.rs": calls})
    [step] = [step for step in effort.plan if step.kind == "edit"]
    assert (step.paths, step.effort.lines) == (["src/gpu.rs"], 2) and step.detail


@pytest.mark.parametrize(("triton_kernels", "expected"), [(2, [ON_REQUEST]), (0, [])])
def test_a_separate_cuda_build_is_optional_in_a_project_of_python_kernels(triton_kernels, expected):
    kernels = "".join(f"@triton.jit\ndef k{number}(p):\n    tl.store(p, 1)\n" for number in range(triton_kernels))
    files = {
        "setup.py": "import torch\nsetup(install_requires=['triton-rocm' if torch.version.hip else 'triton'])\n",
        "ops.py": f"import triton\nimport triton.language as tl\n{kernels}",
        "native/CMakeLists.txt": "project(p CUDA)\nadd_library(p b.cu)\n",
        "native/b.cu": PTX,
    }
    assert reasons(effort_of(files)) == expected
