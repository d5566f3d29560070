"""Evaluates declarations for every instantiation: sizes of shared memory, launch bounds, and constants."""

import re
from collections.abc import Sequence
from functools import partial

from msgspec import Struct

from wavescope.interp.values import Value, identity
from wavescope.knowledge.targets import Target
from wavescope.lanes.buffers import Buffers
from wavescope.lanes.exploring import Plan
from wavescope.lanes.inputs import Inputs
from wavescope.lanes.launches import (
    tags_of,
)
from wavescope.lanes.machine import Machine
from wavescope.lanes.marks import WIDTH
from wavescope.lanes.records import HostLaunch, Launch, Run
from wavescope.program import Node, Site, SourceFile, View
from wavescope.program.symbols import Declared
from wavescope.syntax import ir
from wavescope.syntax.brackets import arguments

_LAUNCH_BOUNDS = re.compile(r"__launch_bounds__\s*\(")
_ONE = (1, 1, 1)


class Outline(Struct, eq=False):
    """A kernel's declarations, for one set of template arguments."""

    run: Run
    launches: list[HostLaunch]
    bound: Value | None


class Declarations:
    def __init__(self, machine: Machine, target: Target) -> None:
        self.kernels: list[Outline] = []
        self.declarations: list[Run] = []
        self._machine = machine
        self._analysis = analysis = machine.analysis
        self._program, self._relevance = analysis.program, analysis.relevance
        self._target = target

    def kernel(self, kernel: Node, hosts: Sequence[HostLaunch]) -> int | None:
        """For every set of template arguments. Returns a launch bound, if the kernel has one."""
        relevance, machine, bound = self._relevance, self._machine, None
        by_arguments: dict[tuple[object, ...], list[HostLaunch]] = {}
        for each in hosts:
            deduced = (
                (one.type.name for one in each.arguments) if not each.template and kernel.facts.is_template else ()
            )
            by_arguments.setdefault((*map(identity, each.template), *deduced), []).append(each)
        matters = kernel in relevance.uses_shared or kernel in relevance.reaches_width or kernel in relevance.transposes
        for same in by_arguments.values() or [[]]:
            launch = Launch(
                kernel, _ONE, _ONE, int(same[0].threads.argmax()) if same else 0, same[0] if same else None, True
            )
            run = (
                machine.run_kernel(launch, Buffers(Inputs()), Plan(), whole=False, in_outline=True)
                if matters
                else Run(kernel)
            )
            needs_bound = (
                not same or kernel in relevance.reaches_width or any(tags_of(each.block) & WIDTH for each in same)
            )
            bound = self._launch_bound(launch, run) if needs_bound else None
            self.kernels.append(Outline(run, same, bound))
        return bound.constant if bound else None

    def _launch_bound(self, launch: Launch, into: Run) -> Value | None:
        kernel = launch.kernel
        written = _LAUNCH_BOUNDS.search(kernel.file.code, kernel.start, kernel.facts.name_start)
        for start, end in arguments(kernel.file.code, written.end() - 1)[:1] if written else ():

            def as_constant(view: View, site: Site = Site(kernel.file, start, end)) -> list[ir.Syntax]:  # noqa: B008
                bound = self._analysis.bodies.expression(site, view)
                return [
                    ir.Variable(
                        bound.source, bound.start, bound.end, "bound", None, bound, frozenset({"constexpr", "const"})
                    )
                ]

            run, value = self._machine.run_syntax(as_constant, kernel.file, kernel.facts.scope, launch)
            for event in run.events.values():
                event.detail = "`__launch_bounds__`"
            into.events |= run.events
            return value
        return None

    def file_scope(self, file: SourceFile) -> None:
        """Those at namespace or class scope that name the width."""
        sites = (site for name in sorted(self._relevance.width_names & file.names) for site in file.find(name))
        found = (
            file.declaration_at(site.start)
            for site in sites
            if not site.owner and self._program.is_live(site, self._target)
        )
        for facts in {
            id(each): each for each in found if each and each.kind in ("variable", "enum", "alias", "assertion")
        }.values():
            parts = partial(self._analysis.bodies.declaration, Declared(file, facts))
            self.declarations.append(self._machine.run_syntax(parts, file, facts.scope)[0])
