"""Evaluates and judges one file at a time, in workers, and caches each result under all that it rests on."""

from functools import cache
from itertools import count

import msgspec

from wavescope.detectors.detection import Context
from wavescope.detectors.warp import assumptions, ballots, groups, half_use, launches, masks, mixing, resources
from wavescope.detectors.warp.observation import Case, Observation
from wavescope.knowledge.lanes import lanes
from wavescope.knowledge.targets import Target
from wavescope.model import FileNote
from wavescope.program import NVIDIA_DEVICE, NVIDIA_HOST, Node, SourceFile, View
from wavescope.runtime.cache import cache_key
from wavescope.runtime.workers import Failure, run_tasks
from wavescope.values.code import CodeStore
from wavescope.values.places import Code, Place
from wavescope.values.relevance import Relevance
from wavescope.values.runs import CALLER_LEVELS, FileRun, host_callers, launched_from
from wavescope.values.trace import Trace

_JUDGES = (
    masks.judge_masks,
    ballots.judge_ballots,
    mixing.judge_mixing,
    groups.judge_groups,
    half_use.judge_half_use,
    launches.judge_launch_shape,
    launches.judge_block_size,
    assumptions.judge_constants,
    assumptions.judge_checks,
    assumptions.judge_transposed_loads,
    resources.judge_shared_memory,
    resources.judge_launch_sizes,
)


class Verdicts(msgspec.Struct):
    observations: dict[str, list[Observation]] = {}  # by target id
    partial: list[FileNote] = []
    parsed: dict[str, int] = {}  # by the id of each function that was parsed: the line of its first error, or 0


class Units:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._program = context.program
        self._relevance = Relevance(context.program)
        self._store = CodeStore(context.program, self._relevance)
        self._views = [
            NVIDIA_DEVICE,
            NVIDIA_HOST,
            *(View(t, device) for t in context.targets for device in (True, False)),
        ]
        self._files_reached = cache(lambda kernel: {node.file for node in self._program.graph.reached_by(kernel)})
        self._borrowers = cache(self._headers_using_names_of)
        self._stamps: dict[SourceFile, str] = {}

    def judge_all(self) -> list[Verdicts]:
        context, preprocessor = self._context, self._program.preprocessor
        given = [dict(preprocessor.given(view)) for view in self._views]
        salt = msgspec.msgpack.encode(["values", context.rocm, context.targets, given, self._program.attributes])
        files = [file for file in self._program.files if self._has_work(file)]
        inputs = {file: self._inputs(file) for file in files}
        keys = {file: cache_key(salt, file.path, *map(self._stamp, inputs[file])) for file in files}
        results = {file: context.cache.get(keys[file], Verdicts) for file in files}
        missing = sorted((file for file in files if results[file] is None), key=lambda file: -len(file.names))
        done = count(1)
        fresh = run_tasks(
            lambda file: self._judge(file, inputs[file], keys[file]),
            missing,
            jobs=context.jobs,
            on_done=lambda: context.progress(next(done), len(missing)),
            meanwhile=context.meanwhile,
        )
        for file, result in zip(missing, fresh, strict=True):
            if isinstance(result, Failure):
                result = Verdicts(
                    partial=[FileNote(path=file.path, reason=f"its values were not followed: {result.reason}")]
                )
            results[file] = result
        return [result for result in results.values() if result]

    def _has_work(self, file: SourceFile) -> bool:
        relevance = self._relevance
        if (
            file.facts.launches
            or not relevance.width_names.isdisjoint(file.names)
            or not file.names.isdisjoint(lanes().intrinsics)
        ):
            return True
        graph = self._program.graph
        return (
            any(
                node.kind == "kernel"
                or node in relevance.touches_waves
                or (node.kind == "host" and graph.kernels_launched_by(node))
                for node in file.functions
            )
            or "cudaFuncSetAttribute" in file.names
        )

    def _inputs(self, file: SourceFile) -> list[SourceFile]:
        """Every file whose text can change this one's verdicts."""
        program, graph = self._program, self._program.graph
        launchers = launched_from(program, file)
        hosts: set[Node] = set(launchers)
        level = set(launchers)
        for _ in range(CALLER_LEVELS):
            level = {caller for node in level for caller in host_callers(program, node)} - hosts
            hosts |= level
        kernels = {kernel for launched in launchers.values() for kernel in launched if not kernel.file.external}
        kernels.update(node for node in file.functions if node.kind == "kernel")
        homes = {
            file,
            *(node.file for node in hosts),
            *(home for kernel in kernels for home in self._files_reached(kernel)),
        }
        callees = {callee for node in (*hosts, *file.functions) for callee in graph.callees(node)}
        # Other launchers are not followed, and a file of bindings names them all.
        homes.update(each.file for each in callees if each.kind != "host" or not graph.kernels_launched_by(each))
        seen = set[SourceFile]().union(*map(program.visibility.seen_from, homes))
        # A header sees the other sources that include it, but only leans on one that defines a name for it.
        others = {each for each in seen if not each.includers} - homes
        sure = seen - others
        needed = (each for each in others if not sure.isdisjoint(self._borrowers(each)))
        return sorted(sure.union(needed), key=lambda each: each.path)

    def _headers_using_names_of(self, source: SourceFile) -> set[SourceFile]:
        """The headers that it includes and that need one of its macros, constants or types."""
        symbols, included_by = self._program.symbols, self._program.visibility.included_by
        declared = (each for each in source.facts.declarations if each.kind not in ("prototype", "invocation", "using"))
        outer = (each for each in declared if each.scope.rpartition("::")[2] not in symbols.type_names)
        macros, names = {macro.name for macro in source.macros}, {name for each in outer for name in each.names}
        return {
            header
            for header in included_by(source)
            if not macros.isdisjoint(header.names)
            or any(included_by(header).keys().isdisjoint(symbols.declarations[name]) for name in names & header.names)
        }

    def _stamp(self, file: SourceFile) -> str:
        """A file's text, and what the rest of the tree makes of it."""
        if file not in self._stamps:
            graph, relevance = self._program.graph, self._relevance
            states = (bytes(self._program.preprocessor.states(view)[file]) for view in self._views)
            roles = bytes(
                (node in relevance.touches_waves)
                + 2 * (node in relevance.uses_width)
                + 4 * bool(graph.kernels_reaching(node))
                + 16 * (node in relevance.handles_lanes)
                + 8 * (node.kind == "kernel" and self._is_launched(node))
                for node in file.functions
            )
            named = (" ".join(sorted(each & file.names)) for each in (relevance.wave_names, relevance.launching_names))
            self._stamps[file] = cache_key(file.path, file.digest, roles, *named, *states)
        return self._stamps[file]

    def _is_launched(self, kernel: Node) -> bool:
        launchers = (node for node in self._program.graph.launchers(kernel) if node.kind == "host")
        return any(self._program.is_built(node, target) for node in launchers for target in self._context.targets)

    def _judge(self, file: SourceFile, inputs: list[SourceFile], key: str) -> Verdicts:
        verdicts = Verdicts()
        traces_by_build: dict[tuple[object, ...], list[Trace]] = {}
        self._store.start_file()
        for target in self._context.targets:
            build = self._build_of(target, inputs)
            if build not in traces_by_build:
                traces_by_build[build] = list(FileRun(self._store, self._relevance, target).traces(file))
            cases = [Case(trace, target, self._store) for trace in traces_by_build[build]]
            found = [each for case in cases for judge in _JUDGES for each in judge(case)]
            found += masks.judge_written_masks(Case(Trace(None), target, self._store), file, self._relevance)
            distinct = {msgspec.msgpack.encode(each): each for each in found if each.spots}
            verdicts.observations[target.id] = list(distinct.values())
        stopped = {
            trace.root for traces in traces_by_build.values() for trace in traces if trace.exhausted and trace.root
        }
        verdicts.partial = [
            *(
                FileNote(path=node.file.path, reason=f"`{node.name}` is too large to follow to its end")
                for node in sorted(stopped, key=lambda node: node.id)
            ),
            *(
                FileNote(path=path, reason="a macro expands too far and was left as it is")
                for path in sorted(each.path for each in self._store.too_large)
            ),
        ]
        verdicts.parsed = {node.id: self._error_line(node, code) for node, code in self._store.parsed.items()}
        self._context.cache.put(key, verdicts)
        return verdicts

    def _error_line(self, node: Node, code: Code) -> int:
        if code.error_at is None:
            return 0
        sites = self._store.sites(Place(code, code.error_at, code.error_at + 1))
        return sites[-1].line if sites and sites[-1].file is node.file else node.line

    def _build_of(self, target: Target, inputs: list[SourceFile]) -> tuple[object, ...]:
        """Targets with one wave size that see the same code share their traces."""
        passes = [self._program.preprocessor.states(View(target, device)) for device in (True, False)]
        return target.wave_size, *(bytes(states[file]) for states in passes for file in inputs)
