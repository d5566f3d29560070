"""Orders the steps: the automatic fix, the set-up, the required edits, the first run, and then each optional part."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence, Set

from wavescope.effort.batches import Batch, lines_of, paths_of
from wavescope.effort.steps import Step, cut_steps
from wavescope.effort.sums import Sum, rounded, rounded_parts
from wavescope.effort.titles import title_of
from wavescope.model import Estimate, PlanStep
from wavescope.program import Node

_STAGES = ("fix", "backend", "header", "edit", "unseen")
_OVERHEAD = 30  # lines' worth of time that any step takes, to read in, build and review
_MINOR_LINES, _MINOR_WORTH = 10, 3  # a step under both comes after the others
_BY_HAND = "It takes minutes. Its lines are those that it saves: the port would take that many more by hand."


def make_plan(
    batches: Sequence[Batch],
    kernels: Set[str],
    with_gaps: Set[str],
    functions: Mapping[str, Node],
    estimate: Callable[[float], Estimate],
) -> list[PlanStep]:
    """The kernels `with_gaps` take their turn like any other, but never count as ready."""
    steps = list(cut_steps(batches))
    waiting = {step: frozenset[str]().union(*{each.kernels for each in step.batches}) for step in steps}
    steps = _ordered(waiting)
    needs: dict[str, int] = {}  # by kernel, its steps as a set of bits
    for number, step in enumerate(steps):
        for kernel in waiting[step]:
            needs[kernel] = needs.get(kernel, 0) | 1 << number
    plan, done, ready = [], 0.0, len(kernels - needs.keys() - with_gaps)
    for number, lines in enumerate(rounded_parts(lines_of(step.batches) for step in steps)):
        step, later = steps[number], 0
        for kernel in waiting[step]:
            later |= needs[kernel] >> number + 1
        finished = {kernel for kernel in waiting[step] if needs[kernel].bit_length() == number + 1}
        done, ready = rounded(done + lines), ready + len(finished - with_gaps)
        plan.append(
            PlanStep(
                id=step.id,
                kind=step.kind,
                title=title_of(step, functions),
                detail=_BY_HAND if step.kind == "fix" else max(batch.cause.detail for batch in step.batches),
                findings=list(Sum.joined(batch.cost for batch in step.batches).findings),
                effort=estimate(lines),
                paths=paths_of(step.batches),
                kernels=sorted(waiting[step]),
                waits_for=[steps[number + n].id for n, bit in enumerate(reversed(f"{later:b}"), 1) if bit == "1"],
                frees=sorted(finished - with_gaps),
                leaves_unknown=sorted(finished & with_gaps),
                cumulative_lines=done,
                kernels_ready=ready,
                optional=step.optional,
            )
        )
    return plan


def _ordered(waiting: Mapping[Step, frozenset[str]]) -> list[Step]:
    """A step is worth its share of each kernel that waits for it. Host code that fails counts as one kernel."""
    shares = Counter(kernel for step, kernels in waiting.items() if step.kind == "edit" for kernel in kernels)

    def rank(step: Step) -> tuple[object, ...]:
        if step.kind != "edit":
            return step.optional, _STAGES.index(step.family)
        lines = lines_of(step.batches)
        worth = sum(1 / shares[kernel] for kernel in sorted(waiting[step])) or 1
        is_minor = lines < _MINOR_LINES and worth < _MINOR_WORTH
        return step.optional, _STAGES.index("edit"), is_minor, -round(worth / (lines + _OVERHEAD), 6), step.id

    return sorted(waiting, key=rank)
