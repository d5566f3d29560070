"""Emulates and judges one file at a time, in workers, and caches each result under all that it read."""

from collections import Counter
from itertools import count

import msgspec
import numpy as np

from wavescope import limits
from wavescope.detectors.detection import Context, Partial
from wavescope.detectors.emulation.case import CHECKS, Case, Observation
from wavescope.detectors.emulation.stamps import Dependencies, Stamps
from wavescope.knowledge.lanes import lanes
from wavescope.knowledge.targets import Target
from wavescope.lanes.driver import Driver
from wavescope.lanes.passes import FileAnalysis
from wavescope.lanes.records import BlindSpot
from wavescope.lanes.relevance import Relevance
from wavescope.lanes.surveys import launched_from
from wavescope.model import GapKind
from wavescope.program import Node, SourceFile, View
from wavescope.program.bodies import Bodies, Body, Reading
from wavescope.program.resolve import Resolver
from wavescope.runtime.workers import Failure, run_tasks
from wavescope.syntax.text import Span


class KernelGap(msgspec.Struct, array_like=True, frozen=True):
    kernel: str
    target: str
    kind: GapKind
    span: Span
    reason: str


class Verdicts(msgspec.Struct):
    observations: dict[str, list[Observation]] = {}  # by target id
    gaps: list[KernelGap] = []
    partial: list[Partial] = []
    parsed: dict[str, int] = {}  # by the id of each function that was parsed: the line of its first error, or 0
    dependencies: Dependencies | None = None


def emulate_files(context: Context) -> list[Verdicts]:
    return _Units(context).judge_all()


def _top_folder(file: SourceFile) -> tuple[str, ...]:
    """Up to two levels deep, since a generator may give each kernel a folder."""
    return tuple(file.path.split("/")[:-1][:2])


class _Units:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._program = program = context.program
        self._relevance = Relevance(program)
        self._bodies, self._resolver = Bodies(program), Resolver(program)
        self._stamps = Stamps(program, self._relevance, context.targets, context.rocm)

    def judge_all(self) -> list[Verdicts]:
        context, stamps = self._context, self._stamps
        files = [file for file in self._program.files if self._has_work(file)]
        results = self._past_the_bound(files) if self._program.is_huge else {}
        stored = {file: context.cache.get(stamps.key(file), Verdicts) for file in files if file not in results}
        results |= {
            file: each for file, each in stored.items() if each and each.dependencies and stamps.hold(each.dependencies)
        }
        missing = sorted((file for file in files if file not in results), key=lambda file: -len(file.names))
        done = count(1)
        fresh = run_tasks(
            self._judge,
            missing,
            jobs=context.jobs,
            on_done=lambda: context.progress(next(done), len(missing)),
        )
        for file, result in zip(missing, fresh, strict=True):
            results[file] = self._not_run(file, "failure", result.reason) if isinstance(result, Failure) else result
        return [results[file] for file in files]

    def _has_work(self, file: SourceFile) -> bool:
        relevance = self._relevance
        return (
            not relevance.width_names.isdisjoint(file.names)
            or not file.names.isdisjoint(lanes().intrinsics)
            or any(
                node.kind == "kernel" or node in relevance.touches_waves or node in relevance.leads_to_launch
                for node in file.functions
            )
        )

    def _past_the_bound(self, files: list[SourceFile]) -> dict[SourceFile, Verdicts]:
        """Generated files come by the hundred, so those of the smallest folders are emulated."""
        most, sizes = limits.MAX_EMULATED_FILES_IN_HUGE_TREE, Counter(map(_top_folder, files))
        reason = f"a tree this large gets {most} files emulated; audit this folder alone"
        ordered = sorted(files, key=lambda file: sizes[_top_folder(file)])
        return {file: self._not_run(file, "budget", reason) for file in ordered[most:]}

    def _not_run(self, file: SourceFile, kind: GapKind, reason: str) -> Verdicts:
        graph = self._program.graph
        kernels = {kernel: None for each in launched_from(self._program, file).values() for kernel in each}
        kernels |= {kernel: None for node in file.functions for kernel in graph.kernels_reaching(node)}
        span, reason = Span(file.path, 0, 1, "evidence", ""), f"its kernels were not emulated: {reason}"
        gaps = [
            KernelGap(kernel.id, target.id, kind, span, reason)
            for kernel in kernels
            for target in self._context.targets
        ]
        return Verdicts(gaps=gaps, partial=[Partial(file.path, reason)])

    @np.errstate(all="ignore")  # kernels overflow and make NaNs, and their results are compared all the same
    def _judge(self, file: SourceFile) -> Verdicts:
        verdicts, reading = Verdicts(), self._bodies.start_reading()
        self._relevance.asked_variables.clear()
        analysis = FileAnalysis(self._program, self._bodies, self._resolver, self._relevance)
        drivers: list[tuple[Target, Driver]] = []
        for target in self._context.targets:
            driver = next((each for other, each in drivers if self._is_same_build(target, other, file, reading)), None)
            if driver is None:
                drivers.append((target, driver := Driver(analysis, target)))
                driver.analyze(file)
            case = Case(file, target, driver.evidence, driver.machines.target)
            found = (each for rule in sorted(CHECKS) for each in CHECKS[rule](case) if each.spans)
            verdicts.observations[target.id] = list({msgspec.msgpack.encode(each): each for each in found}.values())
            gaps = (self._gap(kernel, target, gap) for kernel, gap in driver.evidence.gaps)
            verdicts.gaps += dict.fromkeys(gaps)
        stopped = dict.fromkeys((each.span.path, each.reason) for each in verdicts.gaps if each.kind == "budget")
        verdicts.partial = [Partial(path, reason) for path, reason in stopped]
        verdicts.parsed = {
            node.id: self._error_line(node, body) for node, body in reading.functions.items() if not body.too_large
        }
        verdicts.dependencies = self._stamps.of(file, reading)
        self._context.cache.put(self._stamps.key(file), verdicts)
        return verdicts

    def _gap(self, kernel: Node, target: Target, gap: BlindSpot) -> KernelGap:
        node = gap.at if isinstance(gap.at, Node) else kernel
        span = Span(node.file.path, node.facts.name_start, node.facts.name_start + 1, "evidence", "")
        for site in [] if isinstance(gap.at, Node) else self._bodies.sites(gap.at)[-1:]:
            span = Span(site.file.path, site.start, site.start + 1, "evidence", "")
        return KernelGap(kernel.id, target.id, gap.kind, span, gap.reason)

    def _error_line(self, node: Node, body: Body) -> int:
        sites = self._bodies.sites(body.errors[0]) if body.errors else []
        return sites[-1].line if sites and sites[-1].file is node.file else node.line if body.errors else 0

    def _is_same_build(self, target: Target, other: Target, file: SourceFile, reading: Reading) -> bool:
        """Targets with one wave size that see the same code share their runs."""
        if target.wave_size != other.wave_size:
            return False
        states = self._program.preprocessor.states
        files = {file, *(each for body in reading.bodies for each in (body.file, *body.macro_files))}
        pairs = [(states(View(target, device)), states(View(other, device))) for device in (True, False)]
        seen = {each for home in files for each in self._program.visibility.included_by(home)}
        return all(mine is theirs or mine[each] == theirs[each] for mine, theirs in pairs for each in seen)
