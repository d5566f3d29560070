"""Which GPU is the cheapest to port to, and where the others cost more."""

from collections.abc import Sequence
from typing import NamedTuple

from wavescope.model import Audit, Kernel
from wavescope.report.html.causes import Cause
from wavescope.report.html.summary import TargetView
from wavescope.report.wording import figure

_MOST_STEPS = 8


class StepCosts(NamedTuple):
    id: str  # empty in the row that sums up the rest
    title: str
    lines: dict[str, float]  # by the targets whose plans have it


class Differences(NamedTuple):
    for_parity: bool  # the required work is the same, so it is full parity that is compared
    lines: dict[str, float]  # by target
    cheapest: list[TargetView]  # several if they cost the same
    dearer: list[TargetView]  # the cheapest of them first
    steps: list[StepCosts]  # the rows add up to `lines`
    causes: list[dict[str, Cause]]  # by target, of each cause whose number of findings differs
    kernels: list[Kernel]  # whose tier differs


def differences(audit: Audit, targets: Sequence[TargetView]) -> Differences:
    for_parity = _are_alike([each.effort.required.lines for each in targets]) and not _are_alike(
        [each.effort.total.lines for each in targets]
    )
    lines = {each.id: (each.effort.total if for_parity else each.effort.required).lines for each in targets}
    least = min(lines.values(), default=0.0)
    cheapest = [each for each in targets if _are_alike([lines[each.id], least])]
    dearer = [each for each in targets if not _are_alike([lines[each.id], least])]
    return Differences(
        for_parity=for_parity,
        lines=lines,
        cheapest=cheapest,
        dearer=sorted(dearer, key=lambda each: lines[each.id]),
        steps=_steps(targets, lines, for_parity) if dearer else [],
        causes=_causes(targets),
        kernels=[each for each in audit.kernels if len({effort.tier for effort in each.targets.values()}) > 1],
    )


def _are_alike(amounts: Sequence[float]) -> bool:
    return len(set(map(figure, amounts))) <= 1


def _steps(targets: Sequence[TargetView], totals: dict[str, float], with_optional: bool) -> list[StepCosts]:
    rows: dict[str, StepCosts] = {}
    for target in targets:
        for step in target.effort.plan:
            if with_optional or not step.optional:
                rows.setdefault(step.id, StepCosts(step.id, step.title, {})).lines[target.id] = step.effort.lines

    def spread(row: StepCosts) -> float:
        lines = [row.lines.get(target, 0.0) for target in totals]
        return max(lines) - min(lines)

    shown = sorted((row for row in rows.values() if spread(row) >= 0.05), key=spread, reverse=True)[:_MOST_STEPS]
    rest = {
        target: max(total - sum(row.lines.get(target, 0.0) for row in shown), 0) for target, total in totals.items()
    }
    return [*shown, StepCosts("", "", {target: round(lines, 2) for target, lines in rest.items()})] if shown else []


def _causes(targets: Sequence[TargetView]) -> list[dict[str, Cause]]:
    rows: dict[str, dict[str, Cause]] = {}
    for target in targets:
        for cause in target.causes:
            rows.setdefault(cause.id, {})[target.id] = cause

    def spread(row: dict[str, Cause]) -> int:
        counts = [row[target.id].findings if target.id in row else 0 for target in targets]
        return max(counts) - min(counts)

    return sorted(filter(spread, rows.values()), key=spread, reverse=True)
