"""The effort of each kernel and of the whole tree, for each target."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from wavescope.detectors import Context, Unchecked
from wavescope.detectors.gaps import gaps_by_kernel
from wavescope.effort.batches import Batch, by_kernel, pack
from wavescope.effort.breakdown import breakdown, share_of
from wavescope.effort.charges import Charges
from wavescope.effort.foreign_calls import binding_tasks
from wavescope.effort.groundwork import guard_tasks, ptx_tasks, setup_tasks, unseen_tasks
from wavescope.effort.hidden import HiddenWork
from wavescope.effort.main_build import main_build
from wavescope.effort.optional import Optional, mark_optional
from wavescope.effort.sums import Sum, estimate_of, rounded_parts
from wavescope.effort.waiting import shared_waiting
from wavescope.effort.whole import budgets_of, whole_effort
from wavescope.effort.width import WidthLines
from wavescope.knowledge.effort import effort_model
from wavescope.knowledge.targets import Target
from wavescope.model import Finding, Gap, Kernel, KernelEffort, TargetEffort, open_findings


def estimate_effort(
    findings: Sequence[Finding], unchecked: Sequence[Unchecked], kernels: Sequence[Kernel], context: Context
) -> tuple[dict[str, TargetEffort], list[Kernel]]:
    """The effort by target, and the kernels with theirs."""
    wholes, parts = {}, {}
    for target in context.targets:
        priced = (each for each in findings if target.id in each.targets and each.confidence != "low")
        port = _Port(priced, kernels, context, target)
        parts[target.id] = port.kernel_efforts(gaps_by_kernel(unchecked, context.program, target))
        wholes[target.id] = whole_effort(port.batches, port.tuning, parts[target.id], context)
    return wholes, [replace(each, targets={id_: part[each.id] for id_, part in parts.items()}) for each in kernels]


class _Port:
    """The work for one target: its `batches`, and the `tuning` that only makes the code faster."""

    def __init__(
        self, findings: Iterable[Finding], kernels: Sequence[Kernel], context: Context, target: Target
    ) -> None:
        self._context = context
        program, model, waiting = context.program, effort_model(), context.shared(shared_waiting)
        findings = list(findings)
        counted = open_findings(findings, "medium", baselined=True)
        guarded = [each for each in findings if each.status == "guarded" and each.impact != "performance"]
        guard_findings = [each for each in findings if each.rule in model.guard_rules and each.status != "guarded"]
        nodes = [program.nodes[kernel.id] for kernel in kernels]
        self._hidden = hidden = HiddenWork(context, target, nodes, guard_findings)
        optional = Optional(context, target, model, kernels)
        self._reasons = {node.id: optional.of_kernel(node, node.id in hidden.unported) for node in nodes}

        needed, faster = (Charges(program, model, target.id, frozenset(self._reasons), optional) for _ in range(2))
        on_target, width = waiting(program.graph_for(target)), WidthLines(program, target, model.width, counted)
        needed.add_open((each for each in counted if each.impact != "performance"), on_target, width)
        needed.add_hidden(guarded, hidden, waiting(program.graph))
        faster.add_open((each for each in counted if each.impact == "performance"), on_target)

        self._ledger = needed.ledger
        tasks = self._ledger.close()
        mark_optional(tasks, self._reasons)
        build = context.shared(main_build)
        tasks += [*guard_tasks(tasks, model), *ptx_tasks(tasks, model), *context.shared(binding_tasks)]
        tasks += [*unseen_tasks(tasks, build, model), *setup_tasks(build, model)]
        self.batches: list[Batch] = pack(tasks)
        self.tuning: list[Batch] = pack(faster.ledger.close())

    def kernel_efforts(self, gaps: dict[str, list[Gap]]) -> dict[str, KernelEffort]:
        """By id."""
        needs, tuning = by_kernel(self.batches), by_kernel(self.tuning)
        shares = dict(zip(needs, rounded_parts(map(share_of, needs.values())), strict=True))
        efforts = {}
        for kernel, reason in self._reasons.items():
            own, tier = needs.get(kernel, []), self._ledger.tier(kernel)
            cost = Sum.joined(batch.cost for batch in own)
            alone = estimate_of(effort_model().kernel_range, self._context.settings.rates, cost.lines)
            efforts[kernel] = KernelEffort(
                tier="unknown" if gaps.get(kernel) and tier == "ready" else tier,
                standalone_lines=alone.lines,
                share_lines=shares.get(kernel, 0.0),
                low_lines=alone.low_lines,
                high_lines=alone.high_lines,
                budgets=budgets_of(cost, tuning.get(kernel, [])),
                breakdown=breakdown(kernel, own, self._context.program),
                note=self._hidden.notes.get(kernel, ""),
                gaps=gaps.get(kernel, []),
                optional=reason,
            )
        return efforts
