"""Whether a program's results depend on the wave size."""

import math
from pathlib import Path

from .executor import Outcome, Program, built

TOLERANCE = 1e-4  # a sum of floats may be taken in another order
AMD = ["-D__HIP_PLATFORM_AMD__"]  # half-ported code takes its AMD branches at 64 lanes


class NoLabel(Exception):
    """The program fails, or is not deterministic, at 32 lanes."""


def _same_word(first: str, second: str) -> bool:
    if first == second or "." not in first or "." not in second:
        return first == second
    return math.isclose(float(first), float(second), rel_tol=TOLERANCE, abs_tol=TOLERANCE / 100)


def same(first: Outcome, second: Outcome) -> bool:
    ours, theirs = first.output.split(), second.output.split()
    return first.status == second.status and len(ours) == len(theirs) and all(map(_same_word, ours, theirs))


def reference(narrow: Program, *arguments: str) -> Outcome:
    """What the program gives on NVIDIA."""
    expected = narrow.run(*arguments)
    if expected.status or expected.errors or not expected.output:
        raise NoLabel(f"fails at 32 lanes with status {expected.status}: {expected.errors}")
    if not same(expected, narrow.run(*arguments, perturb=True)):
        raise NoLabel("depends on the schedule or on undefined values at 32 lanes")
    return expected


def deviates(program: Program, expected: Outcome, *arguments: str) -> bool:
    return any(not same(expected, program.run(*arguments, perturb=perturb)) for perturb in (False, True))


def differs_at_64(source: Path) -> bool:
    with built(source, 32) as narrow, built(source, 64, flags=AMD) as wide:
        return deviates(wide, reference(narrow))
