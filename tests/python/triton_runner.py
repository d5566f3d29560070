"""Runs `run(x)` of each given file with the real Triton, up to the launch, for AMD targets and without a GPU.

Reads [[file, target, wave size], ...] as JSON, and prints for each the error, or "".
"""

import json
import os
import runpy
import sys
import tempfile

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.runtime.cache import triton_key
from triton.runtime.jit import JITFunction, MockTensor

MOST_THREADS = 1024  # what `CompiledKernel` is told by the driver, and checks before a launch


class Driver:
    def __init__(self, target):
        self.get_current_target = lambda: target
        self.get_current_device = lambda: 0
        self.get_current_stream = lambda device: 0


def compile_instead_of_launching(kernel, grid):
    def launch(*arguments, **options):
        built = kernel.run(*arguments, grid=grid, warmup=True, **options).metadata
        assert built.num_warps * built.warp_size <= MOST_THREADS, "too many threads"

    return launch


def outcome(file, target, wave_size):
    """In a child, since LLVM may end the process; and from stderr, since it may print an error and go on."""
    with tempfile.TemporaryFile() as log:
        if not (child := os.fork()):
            os.dup2(log.fileno(), 2)
            triton.runtime.driver.set_active(Driver(GPUTarget("hip", target, wave_size)))
            try:
                runpy.run_path(file)["run"](MockTensor(tl.float32))
            except Exception as error:
                print(f"error: {type(error).__name__}: {error} {error.__cause__}", file=sys.stderr, flush=True)
            os._exit(0)
        status = os.waitpid(child, 0)[1]
        log.seek(0)
        text = log.read().decode(errors="replace")
    return text if status or "error:" in text else ""


if __name__ == "__main__":
    JITFunction.__getitem__ = compile_instead_of_launching
    triton_key()  # hashes the installation, which every child would do again
    print(json.dumps([outcome(*job) for job in json.load(sys.stdin)]))
