"""Kernels that have come to reach a known fault, and the call that took them there."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property

from wavescope.model import Audit, Finding, Function, Kernel, Location
from wavescope.triage.changes import ChangedLines
from wavescope.triage.matching import fault_locations


class KernelHistory:
    def __init__(self, audit: Audit, earlier: Audit, changes: ChangedLines | None) -> None:
        self._kernels = {kernel.id: kernel for kernel in audit.kernels}
        self._earlier_kernels = {kernel.id: kernel for kernel in earlier.kernels}
        self._functions = {function.id: function for function in audit.functions}
        self._changes = changes

    def newly_reached(self, finding: Finding, ids_before: set[str]) -> list[Kernel]:
        """The finding's kernels that did not reach it before, under this or another name."""
        kept, added, removed = self._unpaired(finding.kernels, ids_before)
        return kept + added[len(removed) :]

    def newly_unknown(self, target: str) -> list[str]:
        """On a GPU that the earlier audit lacks, a kernel that was unknown on another one is not new."""
        before = {
            id_
            for id_, kernel in self._earlier_kernels.items()
            for on, effort in kernel.targets.items()
            if effort.tier == "unknown" and (on == target or target not in kernel.targets)
        }
        efforts = ((id_, kernel.targets.get(target)) for id_, kernel in self._kernels.items())
        kept, added, _ = self._unpaired([id_ for id_, effort in efforts if effort and effort.tier == "unknown"], before)
        return sorted(kernel.id for kernel in kept + added)

    def _unpaired(self, ids_now: list[str], ids_before: set[str]) -> tuple[list[Kernel], list[Kernel], list[Kernel]]:
        """How a set of kernels changed, beyond moves and renames: old ones that joined, new ones, and deleted ones."""
        gained = [self._kernels[id_] for id_ in ids_now if id_ not in ids_before and id_ in self._kernels]
        lost = [self._earlier_kernels[id_] for id_ in sorted(ids_before - {*ids_now}) if id_ in self._earlier_kernels]
        # Overloads are numbered in source order, so a new one changes the ids of those after it.
        gained, lost = _cancel(gained, lost, lambda kernel: (kernel.path, kernel.name))
        kept = [kernel for kernel in gained if kernel.id in self._earlier_kernels]
        added = [kernel for kernel in gained if kernel.id not in self._earlier_kernels]
        removed = [kernel for kernel in lost if kernel.id not in self._kernels]
        added, removed = _cancel(added, removed, lambda kernel: kernel.name)
        added, removed = _cancel(added, removed, lambda kernel: kernel.path)
        return kept, added, removed

    def entrance(self, finding: Finding, kernel_id: str) -> Location:
        """The changed call on the way from the kernel to the fault, or else the kernel's definition."""
        kernel = self._kernels[kernel_id]
        label = f"kernel {kernel.name} now reaches this fault"
        path, line, function, text = self._changed_call(finding, kernel) or (kernel.path, kernel.line, kernel.id, "")
        return Location(
            path=path, line=line, end_line=line, role="evidence", label=label, function=function, excerpt=text, new=True
        )

    def _changed_call(self, finding: Finding, kernel: Kernel) -> tuple[str, int, str, str] | None:
        if self._changes is None:
            return None
        leading_there = set(walk((location.function for location in fault_locations(finding)), self._callers))
        for function in self._known(walk([kernel.id], self._callees)):
            names = {callee.name.rpartition("::")[2] for callee in self._known(leading_there & set(function.calls))}
            for line, text in self._changes(function.path).items() if names else ():
                if function.line <= line <= function.end_line and not names.isdisjoint(re.findall(r"\w+", text)):
                    return function.path, line, function.id, text
        return None

    def _known(self, ids: Iterable[str]) -> list[Function]:
        return [self._functions[id_] for id_ in ids if id_ in self._functions]

    @cached_property
    def _callees(self) -> dict[str, list[str]]:
        return {function.id: function.calls for function in self._functions.values()}

    @cached_property
    def _callers(self) -> dict[str, list[str]]:
        callers = defaultdict(list)
        for function in self._functions.values():
            for callee in function.calls:
                callers[callee].append(function.id)
        return callers


def _cancel(
    gained: list[Kernel], lost: list[Kernel], key: Callable[[Kernel], object]
) -> tuple[list[Kernel], list[Kernel]]:
    """Both lists without the pairs that have the same key."""
    waiting = defaultdict(list)
    for kernel in lost:
        waiting[key(kernel)].append(kernel)
    unpaired = []
    for kernel in gained:
        if waiting[key(kernel)]:
            waiting[key(kernel)].pop()
        else:
            unpaired.append(kernel)
    return unpaired, [kernel for kernels in waiting.values() for kernel in kernels]


def walk(starts: Iterable[str], edges: Mapping[str, list[str]]) -> list[str]:
    """Everything reachable, nearest first."""
    order = list(dict.fromkeys(starts))
    seen = set(order)
    for node in order:
        fresh = [neighbour for neighbour in edges.get(node, ()) if neighbour not in seen]
        seen.update(fresh)
        order += fresh
    return order
