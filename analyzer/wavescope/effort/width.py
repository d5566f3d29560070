"""Finds the lines that go along with a warp-level edit.

Real ports seldom change the one faulty line alone. They also rework what depends on the warp's width, in the function
that holds the fault and in those between it and the kernel.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from wavescope.effort.ledger import Cause, Ledger, Place
from wavescope.effort.waiting import Kernels, Waiting, places_to_edit
from wavescope.knowledge.effort import Width
from wavescope.knowledge.lanes import lanes
from wavescope.knowledge.targets import Target
from wavescope.model import Finding
from wavescope.program import Node, Program


class WidthLines:
    """`findings` are the open ones of `target`."""

    def __init__(self, program: Program, target: Target, width: Width, findings: Iterable[Finding]) -> None:
        self._program = program
        self._target = target
        self._width = width
        self._lines_of = cache(self._dependent_lines)
        self._marked: dict[str, set[int]] = {}  # by function id
        for finding in findings:
            for place in places_to_edit(finding) if finding.rule in width.rules else ():
                self._marked.setdefault(place.function, set()).add(place.line)

    def charge(self, ledger: Ledger, holder: Node | None, cause: Cause, kernels: Kernels, waiting: Waiting) -> None:
        """For an edit in `holder`, which may also be a launcher, or nothing at file scope."""
        for node, passing in self._functions(holder, kernels, waiting):
            for line in self._lines_of(node):
                ledger.edit(Place(node.file.path, line, node.id), self._width.line, cause, passing)

    def _functions(self, holder: Node | None, kernels: Kernels, waiting: Waiting) -> Iterator[tuple[Node, Kernels]]:
        callers = kernels & waiting.reaching(holder) if holder else frozenset[str]()
        if holder and callers:
            yield holder, callers
            yield from waiting.callers_between(callers, holder)
        for kernel in sorted(kernels - callers):
            yield self._program.nodes[kernel], frozenset([kernel])

    def _dependent_lines(self, node: Node) -> list[int]:
        names = [name for name in node.names if _is_about_lanes(name, self._width.names)]
        sites = (site for name in names for site in node.find(name))
        lines = {site.line for site in sites if self._program.is_live(site, self._target)}
        return sorted(lines.union(self._marked.get(node.id, ())))


@cache
def _is_about_lanes(name: str, pattern: str) -> bool:
    return name in lanes().intrinsics or name in lanes().width_names() or bool(re.search(pattern, name))
