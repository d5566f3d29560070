"""Finds the code that a redesign takes with it.

A matrix instruction or a CUTLASS type fixes how data is laid out in every function between it and the kernel.
So those functions are charged by their size, however short the statement that is at fault.
"""

from wavescope.effort.dependents import Outer
from wavescope.effort.ledger import Cause, Ledger, Place
from wavescope.effort.waiting import Kernels, Waiting
from wavescope.program import Node, Site


class Redesigns:
    def __init__(self, waiting: Waiting) -> None:
        self._waiting = waiting
        self._holders: dict[tuple[Node, str], tuple[Cause, set[str]]] = {}  # also by `Cause.optional`
        self._types: dict[tuple[Cause, Kernels], dict[Outer, None]] = {}

    def add(self, site: Site, cause: Cause, kernels: Kernels) -> None:
        if declaration := self._waiting.declarations.around(site):
            self._types.setdefault((cause, kernels), {})[declaration] = None
        elif owner := site.owner:
            self._hold(owner, cause, kernels)

    def charge(self, ledger: Ledger) -> None:
        """The functions that hold a fault or use a faulty type, and their callers on the device."""
        for (cause, kernels), declarations in self._types.items():
            for node in self._waiting.declarations.dependents(declarations):
                if through := kernels & self._waiting.reaching(node):
                    self._hold(node, cause, through)
        alike: dict[tuple[Cause, Kernels], list[Node]] = {}
        for (holder, _), (cause, found) in self._holders.items():
            waiting = frozenset(found)
            _redesign(ledger, holder, cause, waiting)
            alike.setdefault((cause._replace(fingerprint=""), waiting), []).append(holder)
        for (cause, kernels), holders in alike.items():
            for caller, passing in self._waiting.callers_between(kernels, *holders):
                _redesign(ledger, caller, cause, passing)

    def _hold(self, node: Node, cause: Cause, kernels: Kernels) -> None:
        self._holders.setdefault((node, cause.optional), (cause, set()))[1].update(kernels)


def _redesign(ledger: Ledger, node: Node, cause: Cause, kernels: Kernels) -> None:
    size = 0 if ledger.is_redesigned(node.id) else _code_lines(node)
    ledger.redesign(Place(node.file.path, node.line, node.id), size, cause, kernels)


def _code_lines(node: Node) -> int:
    """Without comments, blank lines and lines that hold only braces."""
    return sum(bool(line.strip(" \t{};\\")) for line in node.file.code[node.start : node.end].split("\n"))
