"""Runs launchers, and their callers where a launch rests on what those pass in."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from msgspec import Struct

from wavescope import limits
from wavescope.interp.values import GUESS, UNCERTAIN, all_tags, identity
from wavescope.knowledge.targets import Target
from wavescope.lanes.launches import (
    has_open_types,
    launch_for,
    tags_of,
    threads_by_choice,
)
from wavescope.lanes.machine import Machine
from wavescope.lanes.marks import NVIDIA_WIDTH, PARAMETER, WIDTH
from wavescope.lanes.records import BlindSpot, HostLaunch, Launch, Run
from wavescope.lanes.trials import Machines
from wavescope.program import Node, Program, SourceFile
from wavescope.syntax import ir

_MOST_BLOCKS = 6


class Survey(Struct, eq=False):
    """A run of a host function."""

    run: Run
    way: frozenset[Node]  # the launcher, and the callers through which it is reached
    reference: Run | None = None  # with 32 lanes, if it asks for the width
    launches: list[HostLaunch] = []  # those of the run that are this file's, and that no caller has made more exact


def launched_from(program: Program, file: SourceFile) -> dict[Node, list[Node]]:
    """The host functions of a file that launch kernels, with those kernels."""
    hosts = (node for node in file.functions if node.kind == "host")
    return {node: kernels for node in hosts if (kernels := program.graph.kernels_launched_by(node))}


def host_callers(program: Program, node: Node) -> list[Node]:
    """Directly or through macros."""
    found = program.graph.callers(node)
    for caller in found:
        if caller.kind == "macro":
            found += [each for each in program.graph.callers(caller) if each not in found]
    return [caller for caller in found if caller.kind == "host" and caller is not node]


class Surveys:
    def __init__(self, machines: Machines, target: Target) -> None:
        self.all: list[Survey] = []
        self.by_launch: dict[HostLaunch, Survey] = {}
        self.gaps: list[tuple[Node, BlindSpot]] = []
        self._machines = machines
        self._program, self._relevance = machines.target.analysis.program, machines.target.analysis.relevance
        self._target = target
        self._is_wide = target.wave_size > NVIDIA_WIDTH
        self._run_launcher = cache(lambda machine, root, way: machine.run_launcher(root, way))

    def survey(self, root: Node, way: frozenset[Node]) -> Survey:
        survey = Survey(self._run_launcher(self._machines.target, root, way), way)
        if survey.run.seen & WIDTH and self._is_wide and survey.run.is_finished:
            survey.reference = self._run_launcher(self._machines.narrow, root, way)
        self.by_launch |= dict.fromkeys(survey.run.launches, survey)
        self.all.append(survey)
        return survey

    def launches(self, launchers: dict[Node, list[Node]]) -> list[HostLaunch]:
        """Starts further up, one level of callers at a time, where a launch rests on a launcher's parameters."""
        kernels = {kernel: None for each in launchers.values() for kernel in each}
        found: list[HostLaunch] = []
        roots, way = list(launchers), frozenset[Node]()
        for level in range(limits.MAX_CALLER_LEVELS + 1):
            higher: dict[Node, None] = {}
            for root in roots:
                callers = [
                    each for each in host_callers(self._program, root) if self._program.is_built(each, self._target)
                ]
                if level and callers and root.facts.is_template and level < limits.MAX_CALLER_LEVELS:
                    higher |= dict.fromkeys(callers)  # alone it would show no more than the level below
                    continue
                survey = self.survey(root, way | {root})
                own = survey.launches = [each for each in survey.run.launches if each.kernel in kernels]
                unfinished = [
                    kernel for kernel in launchers.get(root, kernels) if self._relevance.is_worth_running(kernel)
                ]
                self.gaps += [
                    (kernel, gap) for gap in survey.run.gaps if not survey.run.is_finished for kernel in unfinished
                ]
                found = self._superseded(found, own) + own
                if any(self._wants_callers(each, root, callers, level) for each in own):
                    higher |= dict.fromkeys(callers)
            way |= set(roots)
            roots = [each for each in higher if each not in way or (level == 0 and each in launchers)]
        return found

    def _superseded(self, lower: list[HostLaunch], higher: Sequence[HostLaunch]) -> list[HostLaunch]:
        """What is left of launches with stand-ins, now that a caller has given its own values.

        If the caller's grid is too large to emulate, they stay for the blocks that it asks for.
        """
        explaining: dict[ir.Syntax, list[HostLaunch]] = {}
        for each in higher:
            explaining.setdefault(each.at, []).append(each)
        kept = []
        for launch in lower:
            if not (real := explaining.get(launch.at)) or not _rests_on_caller(launch, real):
                kept.append(launch)
                continue
            self.by_launch[launch].launches = [each for each in self.by_launch[launch].launches if each is not launch]
            totals = (threads_by_choice(each.grid) * threads_by_choice(each.block) for each in real[:8])
            if not has_open_types(launch) and all(each.min() > limits.MAX_EMULATED_THREADS for each in totals):
                blocks = [threads_by_choice(each.block)[0] for each in real if not tags_of(each.block) & UNCERTAIN]
                if blocks and tags_of(launch.block) & UNCERTAIN:
                    launch.threads = launch.threads & np.isin(threads_by_choice(launch.block), blocks[:_MOST_BLOCKS])
                kept += [launch] if launch.threads.any() and (blocks or not _is_open(launch)) else []
        return kept

    def _wants_callers(self, launch: HostLaunch, root: Node, callers: Sequence[Node], level: int) -> bool:
        relevance, kernel = self._relevance, launch.kernel
        has_lanes = kernel in relevance.touches_waves or any(each in relevance.touches_waves for each in callers)
        if root.facts.is_template and has_open_types(launch):
            return has_lanes or kernel in relevance.uses_shared or bool(launch.shared.tags & GUESS)
        if (tags_of(launch.block) if has_lanes else 0) & PARAMETER or launch.shared.tags & PARAMETER:
            return True
        takes_functions = any(each.type.kind in ("opaque", "pointer") for each in launch.arguments) and any(
            each in relevance.handles_lanes for each in callers
        )
        return not level and has_lanes and (takes_functions or any(each.tags & PARAMETER for each in launch.arguments))

    def counterpart(self, launch: Launch, machine: Machine) -> Launch | None:
        host = launch.host
        if host is None:
            row = machine.width if launch.block_tags & WIDTH else launch.block[0]
            return Launch(
                launch.kernel, launch.grid, (row, *launch.block[1:]), launch.choice, None, True, 0, launch.block_tags
            )
        survey = self.by_launch[host]
        settings = (*host.block, *host.grid, *host.template, *host.arguments, host.shared)
        if machine.target and survey.reference is None:
            return None if any(all_tags(each) & WIDTH for each in settings) and not survey.run.is_finished else launch
        assert survey.run.root
        if not survey.run.is_finished:  # its kernels have a gap, and another run would stop at other launches
            return None
        run = self._run_launcher(machine, survey.run.root, survey.way)
        same = [each for each in run.launches if each.kernel is host.kernel and each.threads[launch.choice]]

        def likeness(other: HostLaunch) -> tuple[object, ...]:
            places = [[each.spans()[-1:] for each in (*one.calls, one.at)] for one in (host, other)]
            arguments = sum(
                identity(mine) == identity(theirs) for mine, theirs in zip(host.template, other.template, strict=False)
            )
            return (
                other.at is host.at and other.calls == host.calls,
                places[0] == places[1],
                other.is_speculative == host.is_speculative,
                arguments,
            )

        if same:
            return launch_for(max(same, key=likeness), launch.choice, launch.is_open)
        return None if launch.block_tags & WIDTH else launch  # with 32 lanes, other sizes lead to it


def _is_open(launch: HostLaunch) -> bool:
    return has_open_types(launch) or bool(tags_of(launch.block) & UNCERTAIN)


def _rests_on_caller(launch: HostLaunch, real: Sequence[HostLaunch]) -> bool:
    """Whether it was made by running a function alone that the real launches are made through."""
    depth = len(launch.calls)
    return any(len(each.calls) > depth and each.calls[len(each.calls) - depth :] == launch.calls for each in real)
