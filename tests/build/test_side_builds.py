"""Visual Studio projects, and Python other than a setup.py."""

import pytest

from support import audit_sources, findings

PROJECT = r"""<?xml version="1.0" encoding="utf-8"?>
<Project xmlns="http://schemas.microsoft.com/developer/msbuild/2003">
  <ImportGroup><Import Project="$(VCTargetsPath)\BuildCustomizations\CUDA 12.4.props" /></ImportGroup>
  <ItemDefinitionGroup>
    <ClCompile><AdditionalOptions>-G %(AdditionalOptions)</AdditionalOptions></ClCompile>
    <Link><AdditionalDependencies>cublas.lib;kernel32.lib;%(AdditionalDependencies)</AdditionalDependencies></Link>
    <CudaCompile>
      <CodeGeneration>compute_75,sm_75;compute_86,sm_86</CodeGeneration>
      <AdditionalOptions>--extended-lambda %(AdditionalOptions)</AdditionalOptions>
      <FastMath>true</FastMath>
      <GenerateLineInfo>false</GenerateLineInfo> <!-- -G -->
    </CudaCompile>
  </ItemDefinitionGroup>
</Project>
"""


def lines(files):
    audit = audit_sources({"a.cu": "__global__ void k() {}\n"} | files)
    return {each.rule.partition("/")[2]: [at.line for at in each.locations] for each in findings(audit, "build/")}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_visual_studio_project(encoding):
    found = lines({"a.vcxproj": PROJECT.replace("\n", "\r\n").encode(encoding)})
    assert found == {"cuda-toolchain": [3], "nvidia-library": [6], "cuda-architectures": [8], "nvcc-flag": [9, 10]}


def test_a_project_beside_an_amd_build_is_left_alone():
    assert lines({"a.vcxproj": PROJECT, "Makefile": "a: a.cu\n\thipcc a.cu\n"}) == {}


@pytest.mark.parametrize("text", [PROJECT[:400], '<!DOCTYPE a [<!ENTITY b "c">]><Project>&b;</Project>'])
def test_a_broken_project_is_named(text):
    audit = audit_sources({"a.cu": "__global__ void k() {}\n", "a.vcxproj": text})
    assert [note.path for note in audit.coverage.partial] == ["a.vcxproj"]


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        (
            'def ops():\n    return load("x", ["a.cu"], extra_cuda_cflags=["--use_fast_math"])',
            {"nvcc-flag": [2]},
        ),
        ('flags = ["--extended-lambda"]\nCUDAExtension("x", ["a.cu"], extra_compile_args=flags)', {"nvcc-flag": [1]}),
        (
            'command = "nvcc -shared a.cu".split()\ncommand += ["-arch=sm_80"]\nsubprocess.run(command)',
            {"cuda-toolchain": [1], "cuda-architectures": [2]},
        ),
        ('subprocess.run(["nvcc", "--version"])\nprint("nvcc --use_fast_math")', {}),
        ('flags = [] if torch.version.hip else ["--use_fast_math"]\nload("x", ["a.cu"], extra_cuda_cflags=flags)', {}),
    ],
)
def test_any_python_script(script, expected):
    assert lines({"tools/compile.py": script}) == expected
