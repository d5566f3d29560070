"""Macros that only a command line defines, and builds above the audited folder."""

import pytest

import wavescope
from inputs.snippets import FAULT, HELPER, faulty_files, kernel, tiers
from support import audit_sources, findings, write_tree

IF_FAST = kernel(f"#if FAST\n{FAULT}#endif", "#ifndef FAST\n#define FAST 0\n#endif")


def builds(unit, *defines):
    flags = " ".join(f"-D{name}='{value}'" if " " in value else f"-D{name}={value}" for name, value in defines)
    quoted = " ".join(f'"{name}={value}"' for name, value in defines)
    return [
        {"CMakeLists.txt": f"project(p CUDA)\nadd_library(a {unit})\ntarget_compile_definitions(a PRIVATE {quoted})"},
        {"Makefile": f"FLAGS = {flags}\na: {unit}\n\tnvcc $(FLAGS) $<\n"},
        {"setup.py": f"CUDAExtension('a', ['{unit}'], define_macros={list(defines)})"},
        {"compile_commands.json": f'[{{"file": "{unit}", "command": "nvcc {flags} {unit}"}}]'},
    ]


@pytest.mark.parametrize("build", builds("a.cu", ("KERNEL", "__global__")), ids=lambda build: next(iter(build)))
def test_a_kernel_that_the_build_makes(build):
    assert faulty_files(audit_sources({"a.cu": kernel(FAULT, head="KERNEL void k")} | build)) == ["a.cu"]


@pytest.mark.parametrize(
    "build",
    builds("a.cu", ("KERNEL", "__global__ void"), ("BOTH", "__host__ __device__")),
    ids=lambda build: next(iter(build)),
)
def test_several_attributes_in_one_macro(build):
    source = kernel("count(x, out);", HELPER.replace("__device__", "BOTH"), head="KERNEL k")
    audit = audit_sources({"a.cu": source} | build)
    assert faulty_files(audit) == ["a.cu"]
    assert {each.name: each.kind for each in audit.functions} == {"count": "device", "k": "kernel"}


def test_a_kernel_that_only_an_option_makes():
    script = "add_library(a a.cu)\noption(GPU on OFF)\nif(GPU)\nadd_definitions(-DKERNEL=__global__)\nendif()"
    files = {"a.cu": kernel(FAULT, head="KERNEL void k"), "CMakeLists.txt": script}
    assert faulty_files(audit_sources(files)) == ["a.cu"]


def test_a_kernel_that_the_user_makes_in_a_file_that_names_no_gpu(tmp_path, monkeypatch):
    monkeypatch.setenv("WAVESCOPE_CACHE_DIR", str(tmp_path / "cache"))
    write_tree(tmp_path / "tree", {"a.cpp": "ENTRY void k(int* p) { *p = 1; }\n"})
    for defines, expected in [([], []), (["ENTRY=__global__"], ["ready"]), (["ENTRY="], [])]:
        assert tiers(wavescope.audit(tmp_path / "tree", ["gfx942"], defines=defines, jobs=1)) == expected


def audit_part(folder, files, part, in_repository=True):
    write_tree(folder, files | ({".git/HEAD": ""} if in_repository else {}))
    return wavescope.audit(folder / part, ["gfx942"], jobs=1, cache=False)


@pytest.mark.parametrize("part", ["src/gpu", "src/gpu/a.cu"])
@pytest.mark.parametrize("build", builds("src/gpu/a.cu", ("FAST", "1")), ids=lambda build: next(iter(build)))
def test_the_macros_of_a_build_above(tmp_path, build, part):
    audit = audit_part(tmp_path, {"src/gpu/a.cu": IF_FAST, "src/gpu/b.cu": "", "a.cu": IF_FAST} | build, part)
    assert (faulty_files(audit), findings(audit, "build/")) == (["a.cu"], [])


def test_a_subdirectory_inherits_its_macros_and_include_folders(tmp_path):
    files = {
        "CMakeLists.txt": "add_compile_definitions(FAST=1)\ninclude_directories(new)\nadd_subdirectory(src)",
        "src/CMakeLists.txt": "add_library(a a.cu)",
        "src/a.cu": '#include "k.cuh"\n',
        "new/k.cuh": IF_FAST,
        "old/k.cuh": "",
    }
    assert faulty_files(audit_part(tmp_path, files, "src")) == ["../new/k.cuh"]


def test_a_build_outside_the_repository_is_not_read(tmp_path):
    files = {"src/a.cu": IF_FAST, "src/.git/HEAD": ""} | builds("src/a.cu", ("FAST", "1"))[0]
    assert faulty_files(audit_part(tmp_path, files, "src", in_repository=False)) == []


def test_a_folder_that_the_amd_build_leaves_out_is_audited_when_asked_for(tmp_path):
    script = "if(USE_ROCM)\nadd_library(a b.cu)\nelse()\nadd_library(a b.cu src/a.cu)\nendif()"
    files = {"CMakeLists.txt": script, "b.cu": "", "src/a.cu": kernel(FAULT)}
    assert faulty_files(audit_part(tmp_path, files, ".")) == []
    assert faulty_files(audit_part(tmp_path, files, "src")) == ["a.cu"]


def test_a_build_file_above_that_is_not_understood_is_named(tmp_path):
    audit = audit_part(tmp_path, {"CMakeLists.txt": "add_library(a src/a.cu", "src/a.cu": IF_FAST}, "src")
    assert [note.path for note in audit.coverage.partial] == ["../CMakeLists.txt"]
