"""Compiles CUDA snippets for AMD GPUs with clang, after the renaming that HIPIFY would do.

python -m tests.compiler.hipcc FILE [TARGET...]
"""

import hashlib
import os
import re
import shutil
import subprocess
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tools.hip_headers import include_folder
from wavescope.knowledge.targets import all_targets

COMPILER = "clang++-22"
HOST = "host"  # in place of a target: the host pass
HEADERS_ROCM = (7, 2)  # the release whose facts the headers can judge

RENAMED = {
    "<cuda.h>": "<hip/hip_runtime.h>",
    "<cuda_runtime.h>": "<hip/hip_runtime.h>",
    "<cuda_runtime_api.h>": "<hip/hip_runtime_api.h>",
    "<cuda_fp16.h>": "<hip/hip_fp16.h>",
    "<cuda_bf16.h>": "<hip/hip_bf16.h>",
    "<cuda_fp8.h>": "<hip/hip_fp8.h>",
    "<cuComplex.h>": "<hip/hip_complex.h>",
    "<cooperative_groups.h>": "<hip/hip_cooperative_groups.h>",
    "<math_constants.h>": "<hip/hip_math_constants.h>",
    "__CUDACC__": "__HIPCC__",
    "cudaDeviceProp": "hipDeviceProp_t",
    "cudaPointerAttributes": "hipPointerAttribute_t",
    "CUresult": "hipError_t",
    "CUdeviceptr": "hipDeviceptr_t",
    "cudaMallocHost": "hipHostMalloc",
    "cudaFreeHost": "hipHostFree",
    "cudaDevAttrMultiProcessorCount": "hipDeviceAttributeMultiprocessorCount",
}
RENAMED_PREFIXES = {"cudaDevAttr": "hipDeviceAttribute", "cuda": "hip"}


class Result(NamedTuple):
    builds: bool
    errors: list[str]

    @property
    def lacks_header(self):
        """A failure that says nothing about the code: the pinned headers are only part of ROCm's."""
        return any("file not found" in error for error in self.errors)


def missing_tool():
    """What has to be installed before anything can be compiled, or None."""
    if not shutil.which(COMPILER):
        return f"{COMPILER} is not on PATH (Debian package clang-22)"
    if not include_folder().is_dir():
        return "the HIP headers are missing (run tools/hip_headers.py)"
    return None


def hipify(source):
    def rename(match):
        word = match[0]
        for prefix, renamed in RENAMED_PREFIXES.items():
            if word not in RENAMED and re.match(f"{prefix}[A-Z]", word):
                return renamed + word.removeprefix(prefix)
        return RENAMED.get(word, word)

    return re.sub(r"<\w+\.h>|\w+", rename, source)


def keep_functions(source):
    """A device function that no kernel calls is otherwise dropped before the back end sees it."""
    return source.replace("__device__", "__attribute__((used)) __device__")


def flags_for(target):
    gpu = "gfx942" if target == HOST else target
    side = "--cuda-host-only" if target == HOST else "--cuda-device-only"
    # Without -nogpuinc the driver looks for a ROCm installation; these are the two paths that it would add.
    resources = Path(_ask_compiler("-print-resource-dir"))
    includes = ["-isystem", resources / "include/cuda_wrappers", "-idirafter", resources, "-isystem", include_folder()]
    return ["-x", "hip", "-std=c++17", "-O2", f"--offload-arch={gpu}", side, "-nogpuinc", "-nogpulib", *includes]


@cache
def _ask_compiler(question):
    return subprocess.run([COMPILER, question], capture_output=True, text=True, check=True).stdout.strip()


@cache
def precompiled_runtime(target):
    """hip_runtime.h takes seconds to parse, and a snippet a tenth of one."""
    key = hashlib.sha256(repr([_ask_compiler("--version"), flags_for(target)]).encode()).hexdigest()[:12]
    header = include_folder() / f"{target}-{key}.pch"
    if not header.exists():
        partial = header.with_suffix(f".{uuid.uuid4()}")
        runtime = ["-include", "__clang_hip_runtime_wrapper.h", "-include", "hip/hip_runtime.h", os.devnull]
        emit = ["-S", "-Xclang", "-emit-pch", "-Xclang", "-fno-pch-timestamp", "-fpch-instantiate-templates"]
        subprocess.run([COMPILER, *flags_for(target), *runtime, *emit, "-o", partial], check=True)
        partial.replace(header)
    return header


def compile_hip(source, target, flags=()):
    """Build to an object: only the assembler rejects PTX, and only the back end too much shared memory."""
    runtime = ["-Xclang", "-include-pch", "-Xclang", precompiled_runtime(target)]
    emit = ["-S", "-Xclang", "-emit-obj", "-fno-crash-diagnostics", "-o", os.devnull]
    command = [COMPILER, *flags_for(target), *runtime, *emit, *flags, "-"]
    done = subprocess.run(command, input=source, capture_output=True, text=True)
    return Result(done.returncode == 0, [line for line in done.stderr.splitlines() if "error: " in line.lower()])


def compile_for(source, targets):
    """The result of each target's pass over CUDA source, by target."""
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return dict(zip(targets, pool.map(lambda target: compile_hip(hipify(source), target), targets), strict=True))


def main(file, *targets):
    if reason := missing_tool():
        sys.exit(reason)
    results = compile_for(Path(file).read_text(), targets or [HOST, *(target.id for target in all_targets())])
    for target, result in results.items():
        print(f"{target}: {'builds' if result.builds else 'fails'}", *result.errors, sep="\n  ")
    sys.exit(not all(result.builds for result in results.values()))


if __name__ == "__main__":
    main(*sys.argv[1:])
