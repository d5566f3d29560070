"""Adds up the work of a whole port."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from posixpath import dirname
from typing import TypeVar

from wavescope.detectors import Context
from wavescope.effort.batches import Batch, grouped, lines_of, paths_of
from wavescope.effort.main_build import main_build
from wavescope.effort.plan import make_plan
from wavescope.effort.sums import Sum, estimate_of, rounded, rounded_parts
from wavescope.knowledge.effort import effort_model
from wavescope.model import TIERS, WORK_KINDS, Budgets, KernelEffort, OptionalPart, TargetEffort

K = TypeVar("K", bound=str)

_BUCKETS = ("kernels", "host", "library", "build")


def whole_effort(
    batches: Sequence[Batch], tuning: Sequence[Batch], kernels: Mapping[str, KernelEffort], context: Context
) -> TargetEffort:
    estimate = partial(estimate_of, effort_model().port_range, context.settings.rates)
    cost = Sum.joined(batch.cost for batch in batches)
    total = estimate(cost.lines)
    parts, lines = grouped(batches, lambda each: each.optional), _lines_by(batches, lambda each: each.optional)
    required = parts.pop("", [])
    optional = (OptionalPart(reason=reason, lines=lines[reason], paths=paths_of(parts[reason])) for reason in parts)
    by_hand = [batch for batch in required if not batch.is_fixable]
    kinds = _lines_by(required, lambda each: each.kind)
    tiers = Counter(each.tier for each in kernels.values())
    fitted, judged = rounded_parts([cost.fitted, cost.lines - cost.fitted])
    with_gaps = {kernel for kernel, each in kernels.items() if each.gaps}
    return TargetEffort(
        total=total,
        required=estimate(lines_of(required)),
        required_by_kind={kind: kinds[kind] for kind in WORK_KINDS if kind in kinds},
        after_fix=estimate(lines_of(by_hand)) if len(by_hand) < len(required) else None,
        optional=sorted(optional, key=lambda part: (-part.lines, part.reason)),
        amd_backend=context.shared(main_build).amd_script,
        low_days=total.low_days,
        high_days=total.high_days,
        buckets=dict.fromkeys(_BUCKETS, 0.0) | _lines_by(batches, _bucket),
        budgets=budgets_of(cost, tuning),
        fitted_lines=fitted,
        judgement_lines=judged,
        tiers={tier: tiers[tier] for tier in TIERS},
        folders=_lines_by(batches, _folder),
        plan=make_plan(batches, kernels.keys(), with_gaps, context.program.nodes, estimate),
    )


def budgets_of(cost: Sum, tuning: Iterable[Batch]) -> Budgets:
    build, correct = rounded_parts([cost.build, cost.lines - cost.build])
    return Budgets(build=build, correct=correct, fast=rounded(lines_of(tuning)))


def _lines_by(batches: Iterable[Batch], key: Callable[[Batch], K]) -> dict[K, float]:
    """Sorted by key."""
    groups = dict(sorted(grouped(batches, key).items()))
    return dict(zip(groups, rounded_parts(map(lines_of, groups.values())), strict=True))


def _bucket(batch: Batch) -> str:
    if batch.kernels:
        return "kernels"
    if batch.kind == "guards":
        return "build"
    if batch.kind == "ptx":
        return "library"
    return batch.cause.category if batch.cause.category in _BUCKETS else "host"


def _folder(batch: Batch) -> str:
    """The script of a build around the audited folder counts as that folder's."""
    return "." if batch.kind == "backend" else dirname(batch.place.path) or "."
