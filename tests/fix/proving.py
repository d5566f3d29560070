"""Fixes sources, and asks the executor and both compilers what has become of them."""

import re
import subprocess
import tempfile
from pathlib import Path

from tests.compiler import hipcc
from tests.oracle import executor, labels
from tests.support import write_tree
from wavescope.knowledge.rules import rule_ids
from wavescope.knowledge.targets import resolve_rocm, resolve_targets
from wavescope.pipeline.repair import repair
from wavescope.settings import Settings

HEADER = "gpu_portability.h"
TARGETS = ("gfx942", "gfx1250")


def repair_of(files, targets=("gfx942",), rocm="7.2", rules=None, **settings):
    """`files` maps paths to text or bytes; one string stands for `a.cu`."""
    chosen = Settings(targets=resolve_targets(targets), rocm=resolve_rocm(rocm), jobs=1, cache=False, **settings)
    with tempfile.TemporaryDirectory() as folder:
        write_tree(folder, files if isinstance(files, dict) else {"a.cu": files})
        return repair(Path(folder), chosen, rules or rule_ids())


def changed(result):
    return {change.path: change.after.decode() for change in result.changes}


def fixed(source, **options):
    """The text of `a.cu` after the fix."""
    return changed(repair_of(source, **options)).get("a.cu", source)


def as_one_file(result, name="a.cu"):
    files = changed(result)
    return files[name].replace(f'#include "{HEADER}"', files.get(HEADER, "").replace("#pragma once", ""))


def run(source, lanes, hip=False):
    """Its outcome under both of the executor's schedules, which must agree."""
    with tempfile.TemporaryDirectory() as folder:
        write_tree(folder, {"a.cu": source})
        with executor.built(Path(folder, "a.cu"), lanes, hip) as program:
            first, second = program.run(), program.run(perturb=True)
    assert labels.same(first, second), f"depends on the schedule at {lanes} lanes"
    return first


def amd_errors(source, targets=TARGETS):
    return [error for result in hipcc.compile_for(source, targets).values() for error in result.errors]


def ptx(source):
    """What nvcc makes of it, without comments and the hash of the file in internal names."""
    with tempfile.TemporaryDirectory() as folder:
        write_tree(folder, {"a.cu": source})
        command = ["nvcc", "-ptx", "-arch=sm_90", "-std=c++17", "-w", "--extended-lambda", "-o", "-", "a.cu"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert not done.returncode, done.stderr
    return re.sub(r"//.*|(?<=_)[0-9a-f]{8}(?![0-9a-f])", "", done.stdout)
