"""Makes the functions of Python files nodes of the program, with their calls and launches."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping
from functools import cached_property

from wavescope.facts.schema import FileFacts, Function
from wavescope.program.edges import Edge, Edges, LaunchSite
from wavescope.program.source import Node, Site, SourceFile
from wavescope.python.parsing import statement_starts
from wavescope.python.schema import Definition, File, PythonFacts
from wavescope.syntax.directives import NO_BRANCH
from wavescope.syntax.text import Span

_CALL = Edge((NO_BRANCH,), False)


class PythonFile(SourceFile):
    """It has no `names`, so no rule for C++ finds anything in it. Its functions may nest."""

    def __init__(self, path: str, file: File) -> None:
        functions = [_function(each, file.code) for each in file.definitions]
        super().__init__(path, FileFacts(code=file.code, functions=functions, suppressions=file.comments))
        self.line_starts = file.line_starts
        self.definitions = dict(zip(self.functions, file.definitions, strict=True))

    @cached_property
    def _statement_starts(self) -> list[int]:
        return [*statement_starts(self.code), len(self.code) + 1]

    def owner_at(self, offset: int) -> Node | None:
        before = self.functions[: bisect_right(self._function_starts, offset)]
        return next((node for node in reversed(before) if offset < node.end), None)

    def statement_start(self, offset: int) -> int:
        start = self._statement_starts[bisect_right(self._statement_starts, offset) - 1]
        return offset - len(self.code[start:offset].lstrip())

    def statement_at(self, start: int, end: int) -> tuple[int, int]:
        following = bisect_right(self._statement_starts, min(max(end - 1, start), len(self.code)))
        return self.statement_start(start), self._statement_starts[following] - 1


def _function(definition: Definition, code: str) -> Function:
    name = definition.name
    return Function(
        name=code[name.start : name.end],
        scope=definition.scope,
        kind=definition.kind,
        start=definition.start,
        name_start=name.start,
        body_start=definition.body_start,
        end=definition.end,
        references=[],
    )


class PythonPart:
    def __init__(self, facts: PythonFacts) -> None:
        self.facts = facts
        self.files = {path: PythonFile(path, file) for path, file in facts.files.items()}
        self.definitions = {node: each for file in self.files.values() for node, each in file.definitions.items()}
        self.nodes: Mapping[Span, Node] = {each.name: node for node, each in self.definitions.items()}
        self.kernels = [node for node in self.definitions if node.kind == "kernel"]

    def site(self, place: Span) -> Site:
        return Site(self.files[place.path], place.start, place.end, place.role, place.label)

    def edges(self) -> Edges:
        return {node: {self.nodes[key]: _CALL for key in each.calls} for node, each in self.definitions.items()}

    def launches(self) -> Iterator[LaunchSite]:
        for launch in self.facts.launches:
            site = self.site(launch.place)
            yield LaunchSite(site, site.owner, [self.nodes[key] for key in launch.kernels])

    def language(self, kernel: Node) -> str:
        return self.definitions[kernel].language if kernel in self.definitions else "cuda"

    def is_optional(self, path: str) -> bool:
        return path in self.files and self.facts.files[path].is_optional

    def guard(self, owner: Node | None, target: str) -> str:
        """What keeps a target away from a kernel that has faults; empty for all other code."""
        return self.definitions[owner].left_out.get(target, "") if owner in self.definitions else ""
