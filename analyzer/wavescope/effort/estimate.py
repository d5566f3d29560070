"""The effort of each kernel and of the whole tree, for each target."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from posixpath import dirname

from wavescope.detectors import Context
from wavescope.detectors.gaps import gaps_by_kernel
from wavescope.effort.charges import Charges
from wavescope.effort.hidden import HiddenWork
from wavescope.effort.parcels import Parcel, by_kernel, pack
from wavescope.effort.plan import make_plan
from wavescope.effort.sums import Sum, rounded, rounded_parts
from wavescope.effort.waiting import shared_waiting
from wavescope.effort.width import WidthLines
from wavescope.knowledge.effort import EffortModel, effort_model
from wavescope.knowledge.targets import Target
from wavescope.model import TIERS, Audit, Budgets, EffortItem, KernelEffort, TargetEffort, Tier, open_findings
from wavescope.program import Node, Program

_BUCKETS = ("kernels", "host", "library", "build")


def estimate_effort(audit: Audit, context: Context) -> None:
    """Fill in `audit.effort` and each kernel's `targets`, from the audit's findings."""
    for target in context.targets:
        audit.effort[target.id] = _estimate_target(audit, context, target, effort_model())


def _estimate_target(audit: Audit, context: Context, target: Target, model: EffortModel) -> TargetEffort:
    program, waiting = context.program, context.shared(shared_waiting)
    findings = [each for each in audit.findings if target.id in each.targets and each.confidence != "low"]
    counted = open_findings(findings, "medium", baselined=True)
    guarded = [each for each in findings if each.status == "guarded" and each.impact != "performance"]
    guard_findings = [each for each in findings if each.rule in model.guard_rules and each.status != "guarded"]
    kernels = [program.nodes[kernel.id] for kernel in audit.kernels]
    hidden = HiddenWork(context, target, kernels, guard_findings)

    needed, optional = (Charges(program, model, target.id, frozenset(each.id for each in kernels)) for _ in range(2))
    on_target, width = waiting(program.graph_for(target)), WidthLines(program, target, model.width, counted)
    needed.add_open((each for each in counted if each.impact != "performance"), on_target, width)
    needed.add_hidden(guarded, hidden, waiting(program.graph))
    optional.add_open((each for each in counted if each.impact == "performance"), on_target)

    ledger = needed.ledger
    parcels, tuning = pack(ledger.close()), pack(optional.ledger.close())
    needs, tuning_needs = by_kernel(parcels), by_kernel(tuning)
    shares = dict(zip(needs, rounded_parts(map(_share, needs.values())), strict=True))
    gaps = gaps_by_kernel(context, target)
    for kernel, node in zip(audit.kernels, kernels, strict=True):
        own, fast = needs.get(node.id, []), tuning_needs.get(node.id, [])
        effort = _kernel_effort(node, ledger.tier(node.id), own, fast, program, model)
        effort.share_lines, effort.note = shares.get(node.id, 0.0), hidden.notes.get(node.id, "")
        effort.gaps = gaps.get(node.id, [])
        if effort.gaps and effort.tier == "ready":
            effort.tier = "unknown"
        kernel.targets[target.id] = effort
    return _target_effort(audit, target, parcels, tuning, needs, model)


def _share(parcels: Iterable[Parcel]) -> float:
    return sum(parcel.cost.lines / len(parcel.kernels) for parcel in parcels)


def _budgets(cost: Sum, tuning: Iterable[Parcel]) -> Budgets:
    build, correct = rounded_parts([cost.build, cost.lines - cost.build])
    return Budgets(build=build, correct=correct, fast=rounded(sum(parcel.cost.lines for parcel in tuning)))


def _kernel_effort(
    kernel: Node, tier: Tier, parcels: Sequence[Parcel], tuning: Sequence[Parcel], program: Program, model: EffortModel
) -> KernelEffort:
    places: dict[tuple[str, Node | None], list[Parcel]] = {}
    for parcel in parcels:
        places.setdefault((parcel.path, parcel.owner), []).append(parcel)
    items = [_item(kernel, group, program) for group in places.values()]
    cost = Sum.joined(parcel.cost for parcel in parcels)
    estimate = cost.estimate(model)
    return KernelEffort(
        tier=tier,
        standalone_lines=estimate.lines,
        share_lines=0.0,
        low_lines=estimate.low_lines,
        high_lines=estimate.high_lines,
        budgets=_budgets(cost, tuning),
        breakdown=sorted(items, key=lambda item: (item.place != "body", -item.lines, item.name)),
    )


def _item(kernel: Node, parcels: Sequence[Parcel], program: Program) -> EffortItem:
    owner = parcels[0].owner
    cost = Sum.joined(parcel.cost for parcel in parcels)
    item = EffortItem(
        place="shared",
        name=owner.qualified_name if owner else parcels[0].path,
        function=owner.id if owner else "",
        lines=rounded(cost.lines),
        share_lines=rounded(_share(parcels)),
        basis="fitted" if cost.fitted * 2 > cost.lines else "judgement",
        findings=list(cost.findings),
    )
    if owner is kernel:
        item.place = "body"
    elif owner and (owner.runs_on_device or owner in program.graph.reached_by(kernel)):
        item.place = "helper"
    elif owner and (owner.kind == "host" or kernel in program.graph.kernels_launched_by(owner)):
        item.place = "launcher"
    return item


def _target_effort(
    audit: Audit,
    target: Target,
    parcels: Sequence[Parcel],
    tuning: Sequence[Parcel],
    needs: Mapping[str, list[Parcel]],
    model: EffortModel,
) -> TargetEffort:
    cost = Sum.joined(parcel.cost for parcel in parcels)
    total = cost.estimate(model)
    buckets, folders = dict.fromkeys(_BUCKETS, 0.0), defaultdict[str, float](float)
    for parcel in parcels:
        buckets[_bucket(parcel)] += parcel.cost.lines
        folders[dirname(parcel.path) or "."] += parcel.cost.lines
    tiers = Counter(kernel.targets[target.id].tier for kernel in audit.kernels)
    with_gaps = {kernel.id for kernel in audit.kernels if kernel.targets[target.id].gaps}
    fitted, judged = rounded_parts([cost.fitted, cost.lines - cost.fitted])
    return TargetEffort(
        total=total,
        low_days=rounded(total.low_lines / audit.rates.fast_lines_per_day),
        high_days=rounded(total.high_lines / audit.rates.slow_lines_per_day),
        buckets=_rounded_values(buckets),
        budgets=_budgets(cost, tuning),
        fitted_lines=fitted,
        judgement_lines=judged,
        tiers={tier: tiers[tier] for tier in TIERS},
        folders=_rounded_values(dict(sorted(folders.items()))),
        plan=make_plan(parcels, needs, {kernel.id: kernel.name for kernel in audit.kernels}, with_gaps, model),
    )


def _bucket(parcel: Parcel) -> str:
    if parcel.kernels:
        return "kernels"
    return parcel.cause.category if parcel.cause.category in _BUCKETS else "host"


def _rounded_values(lines: Mapping[str, float]) -> dict[str, float]:
    return dict(zip(lines, rounded_parts(lines.values()), strict=True))
