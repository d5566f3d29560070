"""The linked program: every file's facts, joined by includes, macros and calls."""

from collections import Counter
from collections.abc import Iterable, Iterator

from wavescope import limits
from wavescope.discover import BuildKnowledge
from wavescope.facts.collection import TreeFacts
from wavescope.knowledge.targets import Target
from wavescope.program.edges import Edge, EdgeBuilder
from wavescope.program.fragments import link_fragments
from wavescope.program.generated import add_generated_functions
from wavescope.program.graph import CallGraph
from wavescope.program.liveness import State
from wavescope.program.preprocessor import Preprocessor
from wavescope.program.python_files import PythonPart
from wavescope.program.source import Node, PackedFile, Site, SourceFile
from wavescope.program.symbols import Symbols
from wavescope.program.views import NVIDIA_DEVICE, View
from wavescope.program.visibility import Visibility
from wavescope.python.schema import PythonFacts
from wavescope.runtime.cache import cache_key
from wavescope.settings import Settings


class Program:
    def __init__(
        self, facts: TreeFacts, build: BuildKnowledge, settings: Settings, python: PythonFacts | None = None
    ) -> None:
        self.attributes = facts.attributes
        self.by_path = _link_files(facts)
        everything = list(self.by_path.values())
        link_fragments(everything)
        self.excluded_headers = facts.resolver.excluded
        self.files = [file for file in everything if not file.external]  # sorted by path
        self.names = frozenset[str]().union(*(file.names for file in self.files))
        self.visibility = Visibility()
        self.preprocessor = Preprocessor(everything, self.visibility, settings.rocm, _given_macros(settings), build)
        on_amd = View(settings.targets[0], True)
        for file in everything if build.nvidia or build.amd else ():
            macros = (self.preprocessor.command_line(file, view) for view in (NVIDIA_DEVICE, on_amd))
            file.digest = cache_key(file.digest, *map(repr, macros))
        add_generated_functions(everything, self.preprocessor, facts.attributes, on_amd)
        self.is_huge = _is_huge(self.files)
        # In bytes, of those that are parsed.
        self.largest_function = limits.MAX_FUNCTION_BYTES_IN_HUGE_TREE if self.is_huge else limits.MAX_FUNCTION_BYTES
        self.symbols = Symbols(everything, self.visibility)
        builder = EdgeBuilder(everything, self.symbols, self.preprocessor)
        builder.build()
        self.python = PythonPart(python or PythonFacts())
        self.by_path |= self.python.files
        self.nodes = {node.id: node for file in self.by_path.values() for node in _with_ids(file)}
        self.kernels = [node for file in self.files for node in file.functions if node.kind == "kernel"]
        # With every `#if` branch. Unlike `files` and `kernels`, it has the Python too.
        edges, launches = builder.edges | self.python.edges(), [*builder.launches, *self.python.launches()]
        self.graph = CallGraph(edges, launches, self.kernels + self.python.kernels)
        self._graphs: dict[tuple[int, int], CallGraph] = {}
        self._used_macros: dict[tuple[Node, Target | None], bool] = {}

    def occurrences(self, names: Iterable[str]) -> Iterator[Site]:
        """Every place where one of the identifiers stands, in any branch, macro or directive; by file and name."""
        wanted = self.names.intersection(names)
        for file in self.files if wanted else ():
            if not wanted.isdisjoint(file.names):
                for name in sorted(wanted & file.names):
                    yield from file.find(name)

    def state(self, site: Site, target: Target | None) -> State:
        """Whether the build for a target (None: NVIDIA's) sees a place, in the pass for which its function is meant."""
        file, owner = site.file, site.owner
        if target and self.python.guard(owner, target.id):
            return State.DEAD
        branch, views = file.branch_at(site.start), passes(owner, target)
        state = self.preprocessor.branch_state(file, branch, views[0])
        if state != State.LIVE and len(views) > 1:
            state = max(state, self.preprocessor.branch_state(file, branch, views[1]))
        if state and owner and owner.kind == "macro" and not self._is_used(owner, target):
            return State.DEAD
        return state

    def is_live(self, site: Site, target: Target | None) -> bool:
        return self.state(site, target) != State.DEAD

    def is_built(self, node: Node, target: Target | None) -> bool:
        return self.is_live(Site(node.file, node.facts.name_start, node.facts.name_start + 1), target)

    def guard(self, site: Site, target: Target) -> str:
        """Why a place is not live."""
        reasons = (self.preprocessor.guard_at(site.file, site.start, view) for view in passes(site.owner, target))
        unused = "in a macro that the AMD build never uses"
        return self.python.guard(site.owner, target.id) or next(filter(None, reasons), unused)

    def _is_used(self, macro: Node, target: Target | None) -> bool:
        """False only if the macro has uses and the build sees none of them."""
        if (macro, target) not in self._used_macros:
            self._used_macros[macro, target] = True  # while in progress, for macros that use each other
            users = self.graph.callers(macro)
            uses = [(user, self.graph.callees(user)[macro]) for user in users]
            self._used_macros[macro, target] = (
                not users
                or any(
                    self._sees(user, edge, target) and (user.kind != "macro" or self._is_used(user, target))
                    for user, edge in uses
                )
                or self._is_used_at_file_scope(macro, target)
            )
        return self._used_macros[macro, target]

    def _is_used_at_file_scope(self, macro: Node, target: Target | None) -> bool:
        sites = (site for site in self.occurrences([macro.name]) if not site.owner)
        return any(self.is_live(site, target) and not site.file.directive_at(site.start) for site in sites)

    def _sees(self, caller: Node, edge: Edge, target: Target | None) -> bool:
        views = passes(caller, target)
        return any(self.preprocessor.branch_state(caller.file, each, view) for each in edge.branches for view in views)

    def graph_for(self, target: Target) -> CallGraph:
        """The call graph as the build for a target sees it."""
        host, device = (self.preprocessor.states(View(target, on_device)) for on_device in (False, True))
        key = id(host), id(device)
        if key not in self._graphs:
            dead = {file for file in host if not (all(host[file]) and all(device[file]))}
            unbuilt = {node for file in dead for node in file.functions if not self.is_built(node, target)}
            unbuilt |= {node for file in dead for node in file.macros if not self.is_built(node, target)}
            self._graphs[key] = self.graph.filtered(
                lambda caller, callee, edge: (
                    callee not in unbuilt and (caller.file not in dead or self._sees(caller, edge, target))
                )
            )
        return self._graphs[key]

    def defines(self, name: str, file: SourceFile, target: Target | None) -> bool:
        """Whether the project gives `name` a meaning of its own that `file` sees in the build for a target."""
        if any(self.preprocessor.definition(name, file, len(file.code), view) for view in passes(None, target)):
            return True
        functions = self.visibility.visible(file, self.symbols.functions.get(name, {}))
        declared = (each for each in self.symbols.declared(name, file) if each.facts.kind != "using")
        return any(self.is_built(node, target) for node in functions) or any(
            self.is_live(Site(home, facts.start, facts.end), target) for home, facts in declared
        )


def passes(owner: Node | None, target: Target | None) -> tuple[View, ...]:
    """The compiler passes in which a function's code counts."""
    if owner is None or owner.kind == "macro" or owner.facts.is_host_too or "__device__" in owner.names:
        return View(target, True), View(target, False)
    return (View(target, owner.runs_on_device),)


def _is_huge(files: Iterable[SourceFile]) -> bool:
    """Only generated kernels make a tree this large, and they are far longer than most that people write."""
    sizes = (node.end - node.start for file in files for node in file.functions)
    return sum(size for size in sizes if size <= limits.MAX_FUNCTION_BYTES) > limits.MAX_TREE_BYTES


def _link_files(facts: TreeFacts) -> dict[str, SourceFile]:
    own = set(facts.tree.sources)
    files = {
        path: (PackedFile if found.packed_code else SourceFile)(
            path, found, facts.surveys[path].digest, external=path not in own
        )
        for path, found in facts.files.items()
    }
    for file in files.values():
        paths = (facts.resolver.resolve(file.path, include.header) for include in file.facts.includes)
        file.included = [files.get(path or "") for path in paths]
        for header in dict.fromkeys(filter(None, file.included)):
            header.includers.append(file)
    return files


def _with_ids(file: SourceFile) -> list[Node]:
    seen: Counter[str] = Counter()
    nodes = file.nodes
    for node in nodes:
        name = node.qualified_name
        seen[name] += 1
        node.id = f"{file.path}::{name}" + (f"#{seen[name]}" if seen[name] > 1 else "")
    return nodes


def _given_macros(settings: Settings) -> dict[str, str | None]:
    pairs = (define.partition("=") for define in settings.defines)
    return {name: value if equals else "1" for name, equals, value in pairs} | dict.fromkeys(settings.undefines)
