"""Decides what to evaluate for a file: its launchers, the kernels that they launch, and what nothing launches."""

import re
from collections import Counter
from collections.abc import Callable, Iterator

from wavescope.knowledge.targets import Target
from wavescope.program import Node, Program, Site, SourceFile, View
from wavescope.program.symbols import Declared
from wavescope.syntax.brackets import arguments
from wavescope.values.code import CodeStore
from wavescope.values.evaluator import Evaluator, OutOfSteps
from wavescope.values.objects import Instance, Scope
from wavescope.values.places import Place
from wavescope.values.relevance import Relevance
from wavescope.values.trace import Launch, Trace
from wavescope.values.value import UNKNOWN, Mark, Value

CALLER_LEVELS = 3

_MOST_CALLERS = 4
_MOST_VARIANTS = 2  # of one kernel with one block shape, for one launch
_MOST_SHAPES = 6
_LAUNCH_BOUNDS = re.compile(r"__launch_bounds__\s*\(")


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
    return [caller for caller in found if caller.kind == "host" and caller is not node][:_MOST_CALLERS]


class FileRun:
    def __init__(self, store: CodeStore, relevance: Relevance, target: Target) -> None:
        self._store = store
        self._program = store.program
        self._relevance = relevance
        self._target = target
        self._seen: set[tuple[object, ...]] = set()
        self._variants: Counter[tuple[object, ...]] = Counter()

    def traces(self, file: SourceFile) -> Iterator[Trace]:
        program, relevance = self._program, self._relevance
        launchers = launched_from(program, file)
        for node in file.functions:
            if not program.is_built(node, self._target):
                continue
            if node in launchers:
                yield from self._launcher(node, launchers[node])
            elif node.kind == "host":
                if (
                    node in relevance.uses_width
                    or "cudaFuncSetAttribute" in node.names
                    or (node in relevance.touches_waves and "__device__" in node.names)
                ):
                    yield self._host(node, set())
            elif node.kind == "kernel":
                if not any(
                    each.kind == "host" and program.is_built(each, self._target)
                    for each in program.graph.launchers(node)
                ):
                    yield from self._kernel(node, None)
            elif node in relevance.handles_lanes and not program.graph.kernels_reaching(node):
                yield from self._kernel(node, None)
        if not relevance.width_names.isdisjoint(file.names):
            yield self._file_scope(file)

    def _launcher(self, launcher: Node, kernels: list[Node]) -> Iterator[Trace]:
        host_traces = self._with_callers(launcher, {launcher}, CALLER_LEVELS)
        yield from host_traces
        launches = [launch for trace in host_traces for launch in trace.launches if launch.kernel in kernels]
        for launch in launches:
            yield from self._kernel(launch.kernel, launch)
        reached = {launch.kernel for launch in launches}
        for kernel in kernels:
            if kernel not in reached and self._program.is_built(kernel, self._target):
                yield from self._kernel(kernel, None)

    def _with_callers(self, root: Node, way: set[Node], levels: int) -> list[Trace]:
        """Starts further up where the block or the template arguments come from the launcher's parameters."""
        trace = self._host(root, way)
        if not levels or not any(self._wants_context(launch) for launch in trace.launches):
            return [trace]
        callers = [
            each
            for each in host_callers(self._program, root)
            if each not in way and self._program.is_built(each, self._target)
        ]
        higher = [each for caller in callers for each in self._with_callers(caller, way | {caller}, levels - 1)]
        explained = {launch.at for each in higher for launch in each.launches}
        trace.launches = [launch for launch in trace.launches if launch.at not in explained]
        return [*higher, trace]

    def _wants_context(self, launch: Launch) -> bool:
        sizes = [each for each in launch.template_arguments if each.bits]
        is_open = any(value.marked("parameter") for value in (*launch.block, *sizes))
        return is_open and launch.kernel in self._relevance.touches_waves

    def _host(self, node: Node, way: set[Node]) -> Trace:
        trace = Trace(node)
        evaluator = self._evaluator(trace, device=False)
        evaluator.calls.leads_to_launch = way
        code, routine = self._store.function(node, evaluator.view)
        if routine:
            scope = Scope(code, node.facts.scope, caller=node)
            unknown = Value(marks=(Mark("parameter", False, Place(code, 0, 1)),))
            evaluator.bind_template(routine, (), scope, missing=unknown)
            _bounded(trace, lambda: evaluator.calls.run_body(routine, [unknown] * len(routine.parameters), scope))
        return trace

    def _kernel(self, node: Node, launch: Launch | None) -> Iterator[Trace]:
        follows_waves = node in self._relevance.touches_waves
        if not (follows_waves or node in self._relevance.uses_shared) or not self._is_new(node, launch):
            return
        trace = Trace(node, launch)
        evaluator = self._evaluator(trace, device=True)
        code, routine = self._store.function(node, evaluator.view, sizes_only=not follows_waves)
        if not routine:
            return
        scope = Scope(code, node.facts.scope, caller=node)
        given = [_passed(each) for each in launch.arguments] if launch else [UNKNOWN] * len(routine.parameters)

        def run() -> None:
            evaluator.bind_template(
                routine, [_passed(each) for each in launch.template_arguments] if launch else (), scope
            )
            trace.launch_bound = self._launch_bound(node, evaluator, scope)
            evaluator.calls.run_body(routine, given, scope)

        _bounded(trace, run)
        yield trace

    def _launch_bound(self, kernel: Node, evaluator: Evaluator, scope: Scope) -> Value | None:
        bounds = _LAUNCH_BOUNDS.search(kernel.file.code, kernel.start, kernel.facts.name_start)
        for start, end in arguments(kernel.file.code, bounds.end() - 1)[:1] if bounds else ():
            code, expr = self._store.expression(Site(kernel.file, start, end), evaluator.view)
            inner = Scope(code, scope.namespace, scope.names, caller=kernel)
            value = evaluator.evaluate(expr, inner)
            evaluator.require_constant(value, expr, inner, "`__launch_bounds__`")
            return value
        return None

    def _is_new(self, kernel: Node, launch: Launch | None) -> bool:
        """Launches that differ only in types or data need one evaluation."""
        if launch is None:
            shape: tuple[object, ...] = (kernel,)
        else:
            shape = kernel, launch.at.code, *((each.constant, each.hardware, each.trail[:1]) for each in launch.block)
        if not self._variants[shape] and self._variants[shape[:2]] >= _MOST_SHAPES:
            return False
        if self._variants[shape] >= _MOST_VARIANTS + (launch is not None and _has_widths(launch)):
            return False
        if (variant := (shape, launch and _settings(launch))) in self._seen:
            return False
        self._seen.add(variant)
        self._variants.update({shape, shape[:2]} if not self._variants[shape] else {shape})
        return True

    def _file_scope(self, file: SourceFile) -> Trace:
        trace = Trace(None)
        evaluator = self._evaluator(trace, device=True)
        sites = (site for name in sorted(self._relevance.width_names & file.names) for site in file.find(name))
        found = (
            file.declaration_at(site.start)
            for site in sites
            if not site.owner and self._program.is_live(site, self._target)
        )
        for facts in {
            id(each): each for each in found if each and each.kind in ("variable", "enum", "alias", "assertion")
        }.values():
            code = self._store.declaration(Declared(file, facts), evaluator.view)
            _bounded(trace, lambda: evaluator.execute(code.root, Scope(code, facts.scope)))  # noqa: B023
        trace.shared_arrays.clear()
        return trace

    def _evaluator(self, trace: Trace, device: bool) -> Evaluator:
        return Evaluator(self._store, self._relevance, View(self._target, device), trace)


def _settings(launch: Launch) -> tuple[object, ...]:
    widths = map(_as_width, (*launch.template_arguments, *launch.arguments, *launch.grid))
    return *widths, *(each.constant for each in launch.template_arguments)


def _as_width(value: Value) -> tuple[object, ...]:
    origin = value.constant in (32, 64) and value.trail[:1]
    return (origin, *[mark.at for mark in value.marked("per", "times")]) if value.marks else (origin,)


def _has_widths(launch: Launch) -> bool:
    return any(each.constant == 32 for each in (*launch.template_arguments, *launch.arguments))


def _passed(value: Value) -> Value:
    """What crosses from the host into a kernel: constants, types and objects, but not host addresses."""
    if type(value.target) is Instance:
        return Value(
            target=Instance(
                value.target.type,
                {name: _passed(each) for name, each in value.target.fields.items() if not each.target},
            )
        )
    marks = tuple(value.marked("per"))
    return value.but(marks=marks, not_constant=None) if value.marks or value.not_constant else value


def _bounded(trace: Trace, action: Callable[[], object]) -> None:
    try:
        action()
    except (OutOfSteps, RecursionError):
        trace.exhausted = True
