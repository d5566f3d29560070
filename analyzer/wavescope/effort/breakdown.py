"""One kernel's effort, by the function that holds it."""

from collections.abc import Iterable, Sequence

from wavescope.effort.parcels import Parcel
from wavescope.effort.sums import Sum, rounded
from wavescope.model import EffortItem
from wavescope.program import Program

_MOST_REASONS = 3


def share_of(parcels: Iterable[Parcel]) -> float:
    return sum(parcel.cost.lines / len(parcel.kernels) for parcel in parcels)


def breakdown(kernel: str, parcels: Sequence[Parcel], program: Program) -> list[EffortItem]:
    homes: dict[tuple[str, str], list[Parcel]] = {}
    for parcel in parcels:
        homes.setdefault((parcel.place.path, parcel.place.function), []).append(parcel)
    items = [_item(kernel, group, program) for group in homes.values()]
    return sorted(items, key=lambda item: (item.place != "body", -item.lines, item.name))


def _item(kernel: str, parcels: Sequence[Parcel], program: Program) -> EffortItem:
    path, line, function = min(parcel.place for parcel in parcels)
    start, node, graph = program.nodes[kernel], program.nodes.get(function), program.graph
    cost = Sum.joined(parcel.cost for parcel in parcels)
    item = EffortItem(
        place="shared",
        name=node.qualified_name if node else path,
        function=function,
        lines=rounded(cost.lines),
        share_lines=rounded(share_of(parcels)),
        basis="fitted" if cost.fitted * 2 > cost.lines else "judgement",
        findings=list(cost.findings),
        path=path,
        line=line,
        reason=_reason(parcels),
    )
    if node is start:
        item.place = "body"
    elif node and (node.runs_on_device or node in graph.reached_by(start)):
        item.place = "helper"
    elif node and (node.kind == "host" or start in graph.kernels_launched_by(node)):
        item.place = "launcher"
    return item


def _reason(parcels: Sequence[Parcel]) -> str:
    reasons = list(dict.fromkeys(map(_why, sorted(parcels, key=lambda parcel: -parcel.cost.lines))))
    more = len(reasons) - _MOST_REASONS
    return "; ".join(reasons[:_MOST_REASONS]) + (f"; and {more} more" if more > 0 else "")


def _why(parcel: Parcel) -> str:
    if parcel.kind != "redesign":
        return parcel.cause.topic
    return (
        f"Its design follows from {'what it uses' if parcel.cost.findings else 'what it calls'}: {parcel.cause.topic}"
    )
