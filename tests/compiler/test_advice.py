"""What the fixes recommend exists under that very name, and leaves NVIDIA's build without a warning."""

import os
import re
import subprocess

import pytest

from compiler.hipcc import compile_hip
from wavescope.knowledge.advice import all_advice, ptx_advice, rule_advice
from wavescope.knowledge.features import feature_table
from wavescope.knowledge.rules import all_rules
from wavescope.knowledge.targets import all_targets

SAYS_AMD = re.compile(r"\b(?:HIP|AMD)\b")
REPLACED = {name for feature in feature_table().feature for name in feature.calls}


def functions(advice):
    """The reserved names that it recommends, without attributes, macros and types."""
    names = {name for each in advice for name in each.names if re.fullmatch(r"__[a-z]\w*[a-z\d]", name)}
    return sorted(names - REPLACED - {"__half", "__half2", "__bf16", "__nv_bfloat162"})


def calls(names):
    return "".join(f"__device__ void f{number}() {{ {name}(); }}\n" for number, name in enumerate(names))


def run_nvcc(nvcc, source, folder):
    (folder / "a.cu").write_text(source)
    flags = ["-std=c++17", "-arch=sm_90", "-c", "-o", os.devnull, "-Xcudafe", "--error_limit=1000"]
    return subprocess.run([nvcc, *flags, "a.cu"], cwd=folder, capture_output=True, text=True).stderr


@pytest.mark.usefixtures("hip_compiler")
@pytest.mark.parametrize("target", [target.id for target in all_targets()])
def test_a_ptx_replacement_s_builtins_exist_on_its_targets(target):
    names = [name for name in functions(each for each in ptx_advice() if target in each.targets) if "builtin" in name]
    source = "".join(f"#if !__has_builtin({name})\n#error {name}\n#endif\n" for name in names)
    assert len(names) > 20
    assert compile_hip(source, target, ["-ferror-limit=0"]).errors == []


@pytest.mark.usefixtures("hip_compiler")
def test_hip_declares_what_a_fix_names():
    # The pinned headers lack hip_bf16.h.
    names = [name for name in functions([*rule_advice(), *ptx_advice()]) if "bfloat16" not in name]
    source = "#include <hip/hip_fp16.h>\n" + calls([*names, "__no_such_function"])
    errors = "\n".join(compile_hip(source, "gfx942", ["-ferror-limit=0", "-fno-spell-checking"]).errors)
    assert re.findall(r"(?:undeclared identifier|unknown builtin) '(\w+)'", errors) == ["__no_such_function"]


def test_no_fix_abbreviates_a_name():
    assert [each.text for each in all_advice() if re.search(r"(?:^|[\s`])_(?!sync`)[a-z]|`\w+\*", each.text)] == []


def test_a_fix_says_so_if_nvcc_lacks_what_it_names(nvcc, tmp_path):
    names = functions(each for each in rule_advice() if not SAYS_AMD.search(each.text))
    source = "#include <cuda_fp16.h>\n#include <cuda_bf16.h>\n" + calls([*names, "__no_such_function"])
    assert re.findall(r'identifier "(\w+)" is undefined', run_nvcc(nvcc, source, tmp_path)) == ["__no_such_function"]


def test_nvcc_builds_every_after_example_without_a_warning(nvcc, tmp_path):
    """In one file, since nvcc takes seconds to start on each."""
    includes, parts = {}, []
    for number, rule in enumerate(all_rules()):
        if (example := rule.examples()["after"]).language == "cuda":
            for_nvidia = [line for line in re.findall(r"#include <.*>", example.code) if "<hip" not in line]
            includes |= dict.fromkeys(for_nvidia)
            undefined = "".join(f"#undef {name}\n" for name in re.findall(r"#\s*define (\w+)", example.code))
            parts.append(f'namespace example{number} {{\n#line 1 "{rule.id}"\n{example.code}{undefined}}}\n')
    assert run_nvcc(nvcc, "\n".join([*includes, *parts]), tmp_path) == ""
