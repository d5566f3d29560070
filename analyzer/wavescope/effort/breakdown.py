"""One kernel's effort, by the function that holds it."""

from collections.abc import Iterable, Sequence

from wavescope.effort.batches import Batch
from wavescope.effort.sums import Sum, rounded
from wavescope.model import EffortItem
from wavescope.program import Program

_MOST_REASONS = 3


def share_of(batches: Iterable[Batch]) -> float:
    return sum(batch.cost.lines / len(batch.kernels) for batch in batches)


def breakdown(kernel: str, batches: Sequence[Batch], program: Program) -> list[EffortItem]:
    homes: dict[tuple[str, str], list[Batch]] = {}
    for batch in batches:
        homes.setdefault((batch.place.path, batch.place.function), []).append(batch)
    items = [_item(kernel, group, program) for group in homes.values()]
    return sorted(items, key=lambda item: (item.place != "body", -item.lines, item.name))


def _item(kernel: str, batches: Sequence[Batch], program: Program) -> EffortItem:
    path, line, function = min(batch.place for batch in batches)
    start, node, graph = program.nodes[kernel], program.nodes.get(function), program.graph
    cost = Sum.joined(batch.cost for batch in batches)
    item = EffortItem(
        place="shared",
        name=node.qualified_name if node else path,
        function=function,
        lines=rounded(cost.lines),
        share_lines=rounded(share_of(batches)),
        basis="fitted" if cost.fitted * 2 > cost.lines else "judgement",
        findings=list(cost.findings),
        path=path,
        line=line,
        reason=_reason(batches),
    )
    if node is start:
        item.place = "body"
    elif node and (node.runs_on_device or node in graph.reached_by(start)):
        item.place = "helper"
    elif node and (node.kind == "host" or start in graph.kernels_launched_by(node)):
        item.place = "launcher"
    return item


def _reason(batches: Sequence[Batch]) -> str:
    reasons = list(dict.fromkeys(map(_why, sorted(batches, key=lambda batch: -batch.cost.lines))))
    more = len(reasons) - _MOST_REASONS
    return "; ".join(reasons[:_MOST_REASONS]) + (f"; and {more} more" if more > 0 else "")


def _why(batch: Batch) -> str:
    if batch.kind != "redesign":
        return batch.cause.topic
    return f"Its design follows from {'what it uses' if batch.cost.findings else 'what it calls'}: {batch.cause.topic}"
