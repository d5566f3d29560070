"""What a file's emulation read, and whether all of that is still the same."""

from collections.abc import Iterable, Sequence
from functools import cache

import msgspec

from wavescope.knowledge.targets import Target, Version
from wavescope.lanes.relevance import Relevance
from wavescope.lanes.surveys import host_callers
from wavescope.program import NVIDIA_DEVICE, NVIDIA_HOST, Node, Program, SourceFile, View
from wavescope.program.bodies import Reading
from wavescope.runtime.cache import cache_key


class Dependencies(msgspec.Struct, array_like=True):
    paths: list[str]  # of the files that were read
    functions: list[str]  # ids of those that were run or could have been
    names: str  # every word of the code that was read: the tree may come to define one
    variables: list[str]  # whose writers were looked for
    stamp: str


class Stamps:
    def __init__(self, program: Program, relevance: Relevance, targets: Sequence[Target], rocm: Version) -> None:
        self._program = program
        self._relevance = relevance
        self._targets = targets
        self._views = [
            NVIDIA_DEVICE,
            NVIDIA_HOST,
            *(View(each, device) for each in targets for device in (True, False)),
        ]
        includes = [(path, [each and each.path for each in file.included]) for path, file in program.by_path.items()]
        self._salt = cache_key(
            msgspec.msgpack.encode(["lanes", rocm, targets, program.attributes, program.largest_function, includes])
        )
        self._file, self._function, self._name = map(cache, (self._of_file, self._of_function, self._of_name))

    def key(self, file: SourceFile) -> str:
        return cache_key(self._salt, file.path, file.digest)

    def of(self, file: SourceFile, reading: Reading) -> Dependencies:
        paths = sorted({file.path, *(each.path for body in reading.bodies for each in (body.file, *body.macro_files))})
        functions = sorted(node.id for node in {*file.functions, *reading.functions})
        names = " ".join(
            sorted(name for name in file.names.union(*(body.names for body in reading.bodies)) if name >= "A")
        )
        variables = sorted(self._relevance.asked_variables)
        return Dependencies(paths, functions, names, variables, self._stamp(paths, functions, names, variables))

    def hold(self, stored: Dependencies) -> bool:
        return stored.stamp == self._stamp(stored.paths, stored.functions, stored.names, stored.variables)

    def _stamp(self, paths: Iterable[str], functions: Iterable[str], names: str, variables: Iterable[str]) -> str:
        writers = (f"{node.id} {node.file.digest}" for name in variables for node in self._relevance.writers(name))
        parts = *map(self._file, paths), *map(self._function, functions), *map(self._name, names.split()), *writers
        return cache_key("\n".join(parts))

    def _of_file(self, path: str) -> str:
        """Its text, and which of its branches each pass takes."""
        if not (file := self._program.by_path.get(path)):
            return ""
        preprocessor = self._program.preprocessor
        passes = [
            (bytes(preprocessor.states(view)[file]), dict(preprocessor.command_line(file, view)))
            for view in self._views
        ]
        return cache_key(
            file.digest,
            msgspec.msgpack.encode(passes),
            *(self._file(each.path) for _, each in file.fragments if not each.fragments),
            *(each.digest for _, each in file.fragments),
        )

    def _of_function(self, function_id: str) -> str:
        """What the rest of the tree makes of it."""
        program = self._program
        if not (node := program.nodes.get(function_id)):
            return ""
        graph, related = program.graph, list[Node]()
        if node.kind == "kernel" and not node.file.external:
            related = [*graph.launchers(node), *graph.reached_by(node)]
        elif node in self._relevance.leads_to_launch:
            related = [*host_callers(program, node), *graph.kernels_launched_by(node)]
        is_read = (
            f"{each.id} {self._roles(each).hex()} {each.file.digest if each.kind == 'host' else ''}" for each in related
        )
        return cache_key(str(bool(graph.kernels_reaching(node))), *is_read)

    def _roles(self, node: Node) -> bytes:
        relevance = self._relevance
        kinds = relevance.touches_waves, relevance.handles_lanes, relevance.uses_width, relevance.reaches_width
        return bytes(
            node in each
            for each in (
                *kinds,
                relevance.uses_shared,
                relevance.transposes,
                relevance.leads_to_launch,
                relevance.launches_known,
            )
        )

    def _of_name(self, name: str) -> str:
        """Every definition that it could mean, as far as that decides which is read."""
        program, relevance = self._program, self._relevance
        symbols = program.symbols
        sets = (
            relevance.wave_names,
            relevance.width_names,
            relevance.outlined_names,
            relevance.launching_names,
            relevance.copied_symbols,
            relevance.width_fields,
        )
        parts: list[object] = [number for number, each in enumerate(sets) if name in each]
        for file, nodes in symbols.functions.get(name, {}).items():
            for node in nodes:
                facts = node.facts
                shape = facts.kind, facts.most_arguments, facts.is_host_too, facts.is_static, node.end - node.start
                parts.append((node.id, shape, self._roles(node), self._states(file, facts.name_start)))
        for file, declared in symbols.declarations.get(name, {}).items():
            parts += [
                (file.path, each.facts.kind, each.facts.scope, self._states(file, each.facts.start))
                for each in declared
            ]
        parts += [self._file(file.path) for file in program.preprocessor.macros.get(name, ())]
        return repr(parts) if parts else ""

    def _states(self, file: SourceFile, offset: int) -> bytes:
        branch, preprocessor = file.branch_at(offset), self._program.preprocessor
        return bytes(preprocessor.branch_state(file, branch, view) for view in self._views)
