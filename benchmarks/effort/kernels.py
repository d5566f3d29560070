"""The labelled kernels, with what wavescope and the baselines make of each."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from itertools import groupby
from pathlib import Path
from unittest.mock import patch

from msgspec.structs import replace

import wavescope
from wavescope.knowledge.effort import EffortModel, Weight, effort_model
from wavescope.model import Audit, Function, Kernel

LABELS = Path(__file__).with_name("hecbench_kernels.csv")
TARGET, ROCM = "gfx942", "7.2"  # what the ports were made for
_NUDGE = 0.1

# What an expert would grep for.
SUSPECT = re.compile(
    r"""(?i:shfl|warp_?size|per_warp) | ballot | __activemask | __(?:any|all|match_\w+|reduce_\w+)_sync | __syncwarp
    | \b(?:32|31|0x1f)[uU]?\b | \b(?:__)?asm(?:__)?\b
    | cudnn | cublas | cusolver | cusparse | nccl | nvml | \bnpp | optix | cupti | cutlass | cute:: | wmma
    | \bcuda(?:::|/) | \bcub/ | mma\.h | __CUDA_ARCH__ | CUDA(?:RT)?_VERSION | \.major\b | fp8
    | \btex[123]D | \bsurf[123]D | __dp4a | __nanosleep | cg:: | \bregister\b""",
    re.VERBOSE,
)


@dataclass(kw_only=True)
class Sample:
    program: str
    kernel: str
    kinds: str
    edited_lines: int
    code_lines: int  # with its callees
    found: bool = False
    suspect_in_body: int = 0
    suspect_with_callees: int = 0
    estimate: float = 0.0  # with the weights in rules/
    low: float = 0.0
    high: float = 0.0
    marked: Counter[str] = field(default_factory=Counter)  # lines by the fitted weight that prices them

    def estimate_with(self, weights: Mapping[str, float]) -> float:
        shipped = shipped_weights()
        return round(self.estimate + sum((weights[id_] - shipped[id_]) * n for id_, n in self.marked.items()), 2)


def shipped_weights() -> dict[str, float]:
    model = effort_model()
    return {weight.id: weight.lines for weight in (*model.weight, model.width.line) if weight.basis == "fitted"}


def load_samples(sources: Path) -> Iterator[Sample]:
    """`sources` is HeCBench's `src`. Of several kernels with one name, the dearest counts."""
    with LABELS.open(newline="") as file:
        rows = sorted(csv.DictReader(file), key=lambda row: row["program"])
    for program, labelled in groupby(rows, key=lambda row: row["program"]):
        folder = sources / f"{program}-cuda"
        audit = _audit(folder, effort_model())
        marked = _marked_lines(audit, folder)
        for row in labelled:
            sample = Sample(
                program=program,
                kernel=row["kernel"],
                kinds=row["kinds"],
                edited_lines=int(row["manual_changed_lines"]),
                code_lines=int(row["lines_with_callees"]),
            )
            if namesakes := [each for each in audit.kernels if each.name.rpartition("::")[2] == sample.kernel]:
                kernel = max(namesakes, key=lambda each: each.targets[TARGET].standalone_lines)
                effort = kernel.targets[TARGET]
                sample.found, sample.marked = True, marked[kernel.id]
                sample.estimate, sample.low, sample.high = effort.standalone_lines, effort.low_lines, effort.high_lines
                reached = [_reached(each, audit) for each in namesakes]
                sample.suspect_in_body = max(_suspect_lines(each[:1], folder) for each in reached)
                sample.suspect_with_callees = max(_suspect_lines(each, folder) for each in reached)
            yield sample


def _audit(folder: Path, model: EffortModel) -> Audit:
    with patch("wavescope.effort.estimate.effort_model", return_value=model):
        return wavescope.audit(folder, TARGET, rocm=ROCM, jobs=1)


def _marked_lines(audit: Audit, folder: Path) -> dict[str, Counter[str]]:
    """By kernel id: how many lines each fitted weight prices, as the estimate's answer to a small rise in it."""
    marked: dict[str, Counter[str]] = {kernel.id: Counter() for kernel in audit.kernels}
    has_edits = any(kernel.targets[TARGET].breakdown for kernel in audit.kernels)
    for name in shipped_weights() if has_edits else ():
        for before, after in zip(audit.kernels, _audit(folder, _nudged(name)).kernels, strict=True):
            rise = after.targets[TARGET].standalone_lines - before.targets[TARGET].standalone_lines
            marked[before.id] += Counter({name: round(rise / _NUDGE)})
    return marked


def _nudged(name: str) -> EffortModel:
    def nudge(weight: Weight) -> Weight:
        return replace(weight, lines=weight.lines + _NUDGE) if weight.id == name else weight

    model = effort_model()
    width = replace(model.width, line=nudge(model.width.line))
    return replace(model, weight=tuple(map(nudge, model.weight)), width=width)


def _reached(kernel: Kernel, audit: Audit) -> list[Function]:
    """The kernel comes first."""
    functions = {function.id: function for function in audit.functions}
    found = [kernel.id]
    for id_ in found:
        found += [callee for callee in functions[id_].calls if callee not in found]
    return [functions[id_] for id_ in found]


def _suspect_lines(functions: Iterable[Function], folder: Path) -> int:
    lines = (line for each in functions for line in _lines_of(folder / each.path)[each.line - 1 : each.end_line])
    return sum(bool(SUSPECT.search(line.partition("//")[0])) for line in lines)


@cache
def _lines_of(file: Path) -> list[str]:
    return file.read_text(errors="replace").split("\n")
