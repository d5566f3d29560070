"""What the entries reach, and an audit's parts cut down to it."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from msgspec import structs

from wavescope.discover.embedded import Embedded
from wavescope.model import CallStep, Finding, Kernel, LibraryUse, Location, PtxUse
from wavescope.program import Node, Program, Site, SourceFile
from wavescope.syntax.words import identifiers

Used = TypeVar("Used", LibraryUse, PtxUse)

_FAULTS_OF_A_KERNEL = ("warp", "arch")  # a shared constant or helper may be wrong for one kernel and right for the next


class Reach:
    """The functions that the entries call or launch, in any `#if` branch, and the declarations that those name."""

    def __init__(self, program: Program, entries: Iterable[Node], embedded: Iterable[Embedded]) -> None:
        self._program = program
        self.nodes: set[Node] = set()
        self._declarations: dict[SourceFile, dict[int, int]] = {}  # start and end
        self._looked_up: set[tuple[SourceFile, str]] = set()
        self._files: set[SourceFile] = set()
        self._add(entries)
        for source in (each for each in embedded if each.host not in program.python.files):
            host, file, start = (
                program.by_path.get(source.host),
                program.by_path.get(source.path),
                source.runs[-1].offset,
            )
            if host and file and self.holds(Site(host, start, start + 1)):
                self._add(file.functions)
        kernels = [kernel for kernel in program.graph.kernels if kernel in self.nodes]
        self.kernels = frozenset(kernel.id for kernel in kernels)
        self._launchers = {launcher for kernel in kernels for launcher in program.graph.launchers(kernel)}
        self._files = {node.file for node in self.nodes} | self._declarations.keys()
        if any(node in program.python.definitions or "#" in node.file.path for node in self.nodes) or not self.nodes:
            paths = {path for entry in program.python.facts.entries.values() for path in entry.modules}
            self._files.update(file for path, file in program.python.files.items() if path in paths)

    def _add(self, nodes: Iterable[Node]) -> None:
        pending = list(nodes)
        while pending:
            if (node := pending.pop()) not in self.nodes:
                self.nodes.add(node)
                pending += [*self._program.graph.callees(node), *self._follow_names(node.names, node.file)]

    def _follow_names(self, names: frozenset[str], file: SourceFile) -> Iterator[Node]:
        """Notes the declarations behind the names, and yields the functions and macros that those name in turn."""
        symbols, macros = self._program.symbols, self._program.preprocessor.macros
        pending = [(file, name) for name in names & symbols.declarations.keys()]
        while pending:
            if (key := pending.pop()) in self._looked_up:
                continue
            self._looked_up.add(key)
            for home, declaration in symbols.declared(key[1], key[0]):
                self._declarations.setdefault(home, {})[declaration.start] = declaration.end
                if declaration.kind == "prototype":
                    continue
                words = identifiers(home.code[declaration.start : declaration.end])
                pending += [(home, word) for word in words & symbols.declarations.keys()]
                for word in words & macros.keys():
                    visible = self._program.visibility.seen_from(home).keys() & macros[word].keys()
                    yield from (each.macros[index] for each in visible for index in macros[word][each])
                for word in words & symbols.functions.keys() if declaration.kind == "variable" else ():
                    if word not in declaration.names:  # a table of function pointers
                        yield from self._program.visibility.visible(home, symbols.functions[word])

    def holds(self, site: Site) -> bool:
        if owner := site.owner:
            return owner in self.nodes
        if site.file.directive_at(site.start) or site.file.path in self._program.python.files:
            return site.file in self._files  # an #include, an #if or an import decides whether the file builds at all
        return any(start <= site.start < end for start, end in self._declarations.get(site.file, {}).items())

    def only(self, kernels: Sequence[Kernel]) -> list[Kernel]:
        return [kernel for kernel in kernels if kernel.id in self.kernels]

    def findings(self, findings: Sequence[Finding]) -> list[Finding]:
        """Those of the build files stay, since every entry needs the build."""
        kept = (finding if finding.category == "build" else self._part(finding) for finding in findings)
        return [finding for finding in kept if finding]

    def inventory(self, items: Iterable[Used]) -> list[Used]:
        return [structs.replace(item, kernels=sorted(self.kernels.intersection(item.kernels))) for item in items]

    def _part(self, finding: Finding) -> Finding | None:
        kernels = sorted(self.kernels.intersection(finding.kernels))
        places = [place for place in finding.locations if self._keeps(place, finding, bool(kernels))]
        faults = [place for place in places if place.role != "evidence"]
        if not faults and (not places or places[0] is not finding.locations[0]):
            return None
        first = next(iter(faults), places[0])
        places = [first, *(place for place in places if place is not first)]
        return structs.replace(finding, locations=places, kernels=kernels, call_path=self._call_path(places, kernels))

    def _keeps(self, place: Location, finding: Finding, concerns_a_kernel: bool) -> bool:
        file, owner = self._program.by_path.get(place.path), self._program.nodes.get(place.function)
        if file is None:
            return False
        if finding.kernels and finding.category in _FAULTS_OF_A_KERNEL:
            if not concerns_a_kernel:
                return owner is not None and owner.kind == "host" and owner in self.nodes
            if owner is None or owner in self._launchers or self._serves_launcher(owner):
                return True
        start = file.line_starts[place.line - 1] + place.column - 1
        return self.holds(Site(file, start, start + 1))

    def _serves_launcher(self, node: Node) -> bool:
        return node.kind == "macro" and not self._launchers.isdisjoint(self._program.graph.callers(node))

    def _call_path(self, places: Sequence[Location], kernels: Sequence[str]) -> list[CallStep]:
        graph, nodes = self._program.graph, self._program.nodes
        ways = (
            graph.path(kernel, nodes[place.function])
            for place in places
            if place.function
            for kernel in graph.kernels_reaching(nodes[place.function])
            if kernel.id in kernels
        )
        way = next(ways, [nodes[kernel] for kernel in kernels[:1]])
        return [CallStep(name=node.qualified_name, path=node.file.path, line=node.line) for node in way]
