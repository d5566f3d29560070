"""Times the command against a bare tree-sitter parse of the same files. docs/performance.md has the figures.

    python -m benchmarks.speed TREE [--repeats 5]

The tree is copied first, so it is left as it is. The exit code is 1 if a goal is missed.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import tree_sitter_cuda
from tree_sitter import Language, Parser

SUFFIXES = {".cu", ".cuh", ".hip", ".h", ".hpp", ".inl", ".cpp", ".cc"}
COPIES = 10


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float  # workers included
    megabytes: float  # of the largest process
    output: bytes


def wavescope(arguments: Sequence[str], cache: Path) -> Run:
    command = [sys.executable, "-m", "wavescope", *arguments]
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | {"WAVESCOPE_CACHE_DIR": str(cache)}) as run:
        assert run.stdout
        output = run.stdout.read()
        _, status, usage = os.wait4(run.pid, 0)
    if status:
        sys.exit(f"{' '.join(command)} failed")
    return Run(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output)


def bare_parse(sources: Sequence[Path]) -> float:
    parser, texts = Parser(Language(tree_sitter_cuda.language())), [file.read_bytes() for file in sources]
    started = time.process_time()
    for text in texts:
        parser.parse(text)
    return time.process_time() - started


def measure(source: Path, scratch: Path, repeats: int) -> bool:
    tree = shutil.copytree(source, scratch / "one" / "0")
    for number in range(COPIES):
        shutil.copytree(source, scratch / "many" / str(number))
    sources = sorted(file for file in tree.rglob("*") if file.suffix in SUFFIXES)
    units = sorted((file for file in sources if file.suffix == ".cu"), key=lambda file: file.stat().st_size)
    warm = scratch / "warm"

    def audit(folder: Path, jobs: int, cache: Path | None = None) -> Run:
        options = ["--target", "gfx942", "--format", "json", "--jobs", str(jobs)]
        return wavescope(["audit", str(folder), *options], cache or Path(tempfile.mkdtemp(dir=scratch)))

    def after_edit() -> Run:
        with units[len(units) // 2].open("a") as file:
            file.write("static __device__ int edited();\n")
        return audit(tree, 1, warm)

    outputs = {audit(tree, jobs, cache).output for jobs, cache in ((1, None), (2, warm), (1, warm))}
    # In rounds, so that a slow spell of the machine falls on every figure alike.
    parses, rounds = [], []
    for _ in range(repeats):
        parses.append(bare_parse(sources))
        rounds.append((audit(tree, 1), audit(tree, 2), after_edit(), wavescope(["--help"], warm)))
    cold, parallel, rerun, usage = (min(runs, key=lambda run: run.seconds) for runs in zip(*rounds, strict=True))
    parse, large = min(parses), audit(scratch / "many", 1)

    lines = sum(file.read_bytes().count(b"\n") for file in sources)
    print(f"{len(sources)} files, {lines:,} lines; bare parse {parse:.2f} CPU s")
    for name, run in {"cold": cold, "two jobs": parallel, "rerun": rerun, f"{COPIES} copies": large}.items():
        print(f"{name:12}{run.seconds:7.2f} s{run.cpu_seconds:7.2f} CPU s{run.megabytes:7.0f} MB")
    at_most = {
        "cold CPU over the bare parse": (cold.cpu_seconds / parse, 12),
        "time with two jobs over one": (parallel.seconds / cold.seconds, 1 / 1.5),
        "rerun over the bare parse": (rerun.seconds / parse, 2),
        "--help, seconds": (usage.seconds, 0.2),
        f"time for {COPIES} copies over one": (large.seconds / cold.seconds, 12),
        f"memory for {COPIES} copies over one": (large.megabytes / cold.megabytes, 10),
        "distinct outputs": (len(outputs), 1),
    }
    for name, (value, goal) in at_most.items():
        print(f"{name:34}{value:6.2f}  (at most {goal:.3g}){'' if value <= goal else '  MISSED'}")
    return all(value <= goal for value, goal in at_most.values())


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    options.add_argument("tree", type=Path)
    options.add_argument("--repeats", type=int, default=5, help="the fastest run counts")
    given = options.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(not measure(given.tree, Path(folder), given.repeats))
