"""Which kernels depend on which classes, aliases and variables at namespace scope. The call graph has none of these."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property
from operator import attrgetter

from msgspec import Struct

from wavescope.program import Node, Program, Site, SourceFile
from wavescope.program.effects import Effects
from wavescope.program.views import NVIDIA_HOST
from wavescope.syntax import ir
from wavescope.syntax.walking import walk
from wavescope.syntax.words import identifiers

_KINDS = ("class", "alias", "variable")
_START = attrgetter("start")


class Outer(Struct, frozen=True):
    """A declaration that no class holds, or an alias in a launcher."""

    file: SourceFile
    start: int
    end: int


class Declarations:
    def __init__(self, program: Program, effects: Effects) -> None:
        self._program = program
        self._effects = effects
        self._aliases_in = cache(self._local_aliases)
        self._names = frozenset(program.symbols.declarations)
        self._outer_in = cache(_outer_declarations)
        self._meanings = cache(self._declared)

    def around(self, site: Site) -> Outer | None:
        """The declaration that holds a place, if a kernel can depend on it."""
        owner = site.owner
        candidates = sorted(self._aliases_in(owner), key=_START) if owner else self._outer_in(site.file)
        index = bisect_right(candidates, site.start, key=_START) - 1
        return candidates[index] if index >= 0 and site.start < candidates[index].end else None

    def dependents(self, declarations: Iterable[Outer]) -> list[Node]:
        """The device-side functions that name one of these, directly or through other declarations."""
        found: dict[Outer | Node, None] = dict.fromkeys(declarations)
        pending = list(found)
        for each in pending:
            fresh = [user for user in self._users.get(each, ()) if user not in found]
            found.update(dict.fromkeys(fresh))
            pending += fresh
        return [each for each in found if isinstance(each, Node)]

    def spread(self, seeds: Callable[[Node], int]) -> dict[Outer | Node, int]:
        """For each declaration, the union of the bit sets of its `dependents`."""
        uses: dict[Outer | Node, list[Outer | Node]] = {}
        for used, users in self._users.items():
            for user in users:
                uses.setdefault(user, []).append(used)
        bits: dict[Outer | Node, int] = {each: seeds(each) for each in uses if isinstance(each, Node)}
        pending = dict.fromkeys(bits)
        while pending:
            current, pending = pending, {}
            for user in current:
                own = bits[user]
                for used in uses.get(user, ()):
                    if (known := bits.get(used, 0)) | own != known:
                        bits[used], pending[used] = known | own, None
        return bits

    @cached_property
    def _users(self) -> dict[Outer | Node, list[Outer | Node]]:
        program = self._program
        users: dict[Outer | Node, list[Outer | Node]] = {}
        uses: list[tuple[Outer | Node, Outer]] = [*self._template_arguments()]
        for node in filter(program.graph.kernels_reaching, program.nodes.values()):
            uses += [(node, used) for used in self._used_by(node)]
        for user, used in uses:
            if used not in users:
                names = identifiers(used.file.code[used.start : used.end])
                uses += [(used, each) for each in self._named(names, used.file) if each != used]
            users.setdefault(used, []).append(user)
        return users

    def _used_by(self, node: Node) -> Iterator[Outer]:
        names = node.names & self._names
        unshadowed = {name for name in names if self._meanings(name, node.file) and not node.declares(name)}
        classes = node.facts.scope.split("::") if node.facts.is_method else []
        return self._named(unshadowed.union(classes), node.file)

    def _named(self, names: set[str], file: SourceFile) -> Iterator[Outer]:
        for name in sorted(names & self._names):
            yield from self._meanings(name, file)

    def _declared(self, name: str, file: SourceFile) -> list[Outer]:
        found = (Outer(home, each.start, each.end) for home, each in self._program.symbols.declared(name, file))
        return [each for each in found if self._is_outer(each)]

    def _is_outer(self, declaration: Outer) -> bool:
        outer = self._outer_in(declaration.file)
        index = bisect_right(outer, declaration.start, key=_START) - 1
        return index >= 0 and outer[index] == declaration

    def _local_aliases(self, launcher: Node) -> dict[Outer, ir.Alias]:
        """Those that are written in a launcher itself, in their order. Few launchers have one, and need a parse."""
        if launcher not in self._launchers or launcher.names.isdisjoint(("using", "typedef")):
            return {}
        found = {}
        for alias in self._effects.body(launcher, NVIDIA_HOST).all(ir.Alias):
            for span in alias.spans()[:1]:
                if span.path == launcher.file.path and launcher.start <= span.start < launcher.end:
                    found[Outer(launcher.file, span.start, span.end)] = alias
        return found

    @cached_property
    def _launchers(self) -> set[Node | None]:
        return {each.launcher for each in self._program.graph.launch_sites}

    def _template_arguments(self) -> Iterator[tuple[Node, Outer]]:
        """A template kernel depends on the types that a launch gives it, and on the local aliases behind those."""
        for site, launcher, kernels in self._program.graph.launch_sites:
            templates = [kernel for kernel in kernels if kernel.facts.is_template]
            if not (launcher and templates):
                continue
            names, given = identifiers(site.code.partition("<<<")[0]), []
            for place, alias in reversed(self._aliases_in(launcher).items()):
                if alias.name in names:
                    names |= {each.name for each in walk(alias.type) if type(each) is ir.Name}
                    given.append(place)
            given += self._named({name for name in names & self._names if not launcher.declares(name)}, site.file)
            yield from ((kernel, each) for kernel in templates for each in given)


def _outer_declarations(file: SourceFile) -> list[Outer]:
    found: list[Outer] = []
    for each in file.facts.declarations:
        if each.kind in _KINDS and (not found or each.start >= found[-1].end):
            found.append(Outer(file, each.start, each.end))
    return found
