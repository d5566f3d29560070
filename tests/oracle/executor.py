"""Runs CUDA or HIP programs on the CPU, with waves of 32 or 64 lanes. README.md says what is modelled.

python -m tests.oracle.executor FILE --lanes 32|64 [--hip] [--perturb]
"""

import argparse
import hashlib
import platform
import re
import resource
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_cache_path

from .rewriting import rewrite

HERE = Path(__file__).resolve().parent
HEADERS = HERE / "include"
COMPILER = "clang++-22"
CXX = [COMPILER, "-std=c++20", "-w", "-Wno-narrowing", "-Wno-register", "-fno-omit-frame-pointer"]
# The scheduler gets control at loop back edges through coverage hooks, and at volatile accesses through TSan's.
HOOKS = ["-O0", "-fsanitize-coverage=bb,trace-pc,no-prune", "-fsanitize=thread"]
HOOKS += ["-fno-sanitize-thread-func-entry-exit", "-fno-sanitize-thread-atomics"]
HOOKS += ["-mllvm", "-tsan-distinguish-volatile", "-mllvm", "-tsan-instrument-memintrinsics=0"]
STUCK, TRAPPED, TIMED_OUT = 70, 71, 124  # exit statuses

CUDA_STUBS = "cuda cuda_runtime cuda_runtime_api cuda_fp16 cuda_bf16 cooperative_groups cooperative_groups/reduce"
HIP_STUBS = "hip/hip_runtime hip/hip_runtime_api hip/hip_fp16 hip/hip_bf16 hip/hip_cooperative_groups"
HIP_IRREGULAR = {
    "hipDeviceProp_t": "cudaDeviceProp",
    "hipHostMalloc": "cudaHostAlloc",
    "hipHostFree": "cudaFreeHost",
    "hipDeviceAttribute_t": "cudaDeviceAttr",
    "hipDeviceAttributeWarpSize": "cudaDevAttrWarpSize",
    "hipDeviceAttributeMultiprocessorCount": "cudaDevAttrMultiProcessorCount",
    "hipDeviceAttributeMaxThreadsPerBlock": "cudaDevAttrMaxThreadsPerBlock",
}


class BuildError(Exception):
    """Holds the compiler's messages."""


class Outcome(NamedTuple):
    status: int
    output: str
    errors: str


class Program(NamedTuple):
    path: Path

    def run(self, *arguments: str, perturb: bool = False, timeout: float = 60) -> Outcome:
        try:
            done = subprocess.run(
                [self.path, *arguments],
                env={"LANES_PERTURB": "1"} if perturb else {},
                capture_output=True,
                text=True,
                timeout=timeout,
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CORE, (0, 0)),
            )
        except subprocess.TimeoutExpired:
            return Outcome(TIMED_OUT, "", f"still running after {timeout:g} s\n")
        return Outcome(done.returncode if done.returncode >= 0 else 128 - done.returncode, done.stdout, done.stderr)


def missing_tool() -> str | None:
    """Why nothing can be run here, or None."""
    if (platform.system(), platform.machine()) != ("Linux", "x86_64"):
        return "the executor needs x86-64 Linux"
    return None if shutil.which(COMPILER) else f"{COMPILER} is not on PATH (Debian package clang-22)"


def _compile(*arguments: str | Path, text: str = "") -> str:
    done = subprocess.run([*CXX, *arguments], input=text, capture_output=True, encoding="latin-1")
    if done.returncode:
        raise BuildError(done.stderr)
    return done.stdout


def _stubs(hip: bool) -> dict[str, str]:
    """The vendors' headers. CUDA's are empty; HIP's give the runtime's names their hip spelling."""
    stubs = dict.fromkeys(CUDA_STUBS.split(), "")
    if hip:
        declared = (HEADERS / "runtime.h").read_text()
        regular = re.findall(r"\bcuda(?!DevAttr|DeviceAttr\b|DeviceProp\b|Error\b)([A-Z]\w+)", declared)
        names = {f"hip{name}": f"cuda{name}" for name in regular} | HIP_IRREGULAR
        stubs |= dict.fromkeys(HIP_STUBS.split(), "".join(f"#define {new} {old}\n" for new, old in names.items()))
    return stubs


def _mode(lanes: int, hip: bool) -> list[str]:
    return [f"-DLANES_WIDTH={lanes}", f"-DLANES_HIP={hip:d}"]


@cache
def _prebuilt(lanes: int, hip: bool) -> Path:
    """A folder with the scheduler, the precompiled headers and the stubs. Building it takes seconds, so it is kept."""
    sources = [path.read_text() for path in (Path(__file__), HERE / "scheduler.cpp", *sorted(HEADERS.iterdir()))]
    key = hashlib.sha256(repr([_compile("--version"), HERE, lanes, hip, sources]).encode()).hexdigest()[:16]
    folder = user_cache_path("wavescope-oracle") / key
    if not (folder / "scheduler.o").exists():
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as scratch:  # files appear whole, and the scheduler comes last
            partial = Path(scratch, "partial")
            for name, text in _stubs(hip).items():
                (folder / name).parent.mkdir(exist_ok=True)
                partial.write_text(text)
                partial.replace(folder / f"{name}.h")
            precompile = ["-xc++-header", "-fpch-instantiate-templates", "-Xclang", "-fno-pch-timestamp"]
            _compile(*HOOKS, *_mode(lanes, hip), *precompile, HEADERS / "lanes.h", "-o", partial)
            partial.replace(folder / "lanes.pch")
            _compile("-O2", *_mode(lanes, hip), "-c", HERE / "scheduler.cpp", "-o", partial)
            partial.replace(folder / "scheduler.o")
    return folder


@contextmanager
def built(source: Path, lanes: int, hip: bool = False, flags: Sequence[str] = ()) -> Iterator[Program]:
    folder, mode = _prebuilt(lanes, hip), _mode(lanes, hip)
    text = _compile("-E", "-xc++", *mode, f"-I{folder}", "-include", HEADERS / "lanes.h", *flags, source)
    text = re.split(r'(?m)^# 1 "[^<].*" 2$', text, maxsplit=1)[1]  # what comes before is precompiled
    parts = re.split(r'(?m)^(?=# \d+ "(?:/usr/|.*" [12]\b))', f'# 1 "{source}"{text}')
    text = "".join(part if re.match(r'# \d+ "/usr/', part) else rewrite(part) for part in parts)
    with tempfile.TemporaryDirectory() as scratch:
        unit, program = Path(scratch, "program.o"), Path(scratch, "program")
        _compile(*HOOKS, *mode, "-include-pch", folder / "lanes.pch", "-xc++", "-c", "-", "-o", unit, text=text)
        _compile(unit, folder / "scheduler.o", "-o", program)
        yield Program(program)


def main() -> int:
    parser = argparse.ArgumentParser(description="Runs a CUDA or HIP program on the CPU.")
    parser.add_argument("source", type=Path)
    parser.add_argument("--lanes", type=int, choices=(32, 64), required=True)
    parser.add_argument("--hip", action="store_true", help="judge ported code as written, by the rules of HIP 7.2")
    parser.add_argument("--perturb", action="store_true", help="reverse the schedule and change undefined values")
    options = parser.parse_args()
    if reason := missing_tool():
        sys.exit(reason)
    try:
        with built(options.source, options.lanes, options.hip) as program:
            outcome = program.run(perturb=options.perturb)
    except BuildError as error:
        sys.exit(str(error))
    sys.stdout.write(outcome.output)
    sys.stderr.write(outcome.errors)
    return outcome.status


if __name__ == "__main__":
    sys.exit(main())
