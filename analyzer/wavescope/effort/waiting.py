"""Says which kernels wait for an edit at a place."""

from collections.abc import Callable, Iterator, Set
from functools import cache, cached_property

from wavescope.detectors import Context
from wavescope.detectors.reading import shared_effects
from wavescope.effort.dependents import Declarations, Outer
from wavescope.knowledge.libraries import find_library
from wavescope.model import Finding, Location
from wavescope.program import CallGraph, Node, Program, Site

Kernels = frozenset[str]  # ids

NOBODY: Kernels = frozenset()


def places_to_edit(finding: Finding) -> list[Location]:
    """A macro's uses need no edit once the macro is fixed."""
    by_role = ([place for place in finding.locations if place.role == role] for role in ("edit", "use"))
    return next(filter(None, by_role), finding.locations[:1])


def concerns_only_the_host(finding: Finding) -> bool:
    """A kernel that is given an object with such a library's handle in it does not use the library."""
    library = find_library(finding.subject) if finding.category == "library" else None
    return bool(library and library.host_only)


def site_of(place: Location, program: Program) -> Site | None:
    """None in a file that is not C++."""
    if file := program.by_path.get(place.path):
        start = file.line_starts[place.line - 1] + place.column - 1
        return Site(file, start, start + 1)
    return None


class Waiting:
    """As one call graph has it."""

    def __init__(self, graph: CallGraph, declarations: Declarations) -> None:
        self.graph = graph
        self.declarations = declarations
        self.reaching = cache(self._reaching)
        self._concerned = cache(self._reaching_or_launched)
        self._named_by_bits = cache(self._ids)

    def for_edit(self, site: Site | None, finding: Finding, named: Kernels) -> Kernels:
        """`named` are the finding's kernels. A library's finding spans the tree, so it says little of one place."""
        if site and finding.category == "library":
            is_carried = site.owner or not concerns_only_the_host(finding)
            return self.depending_on(site) if is_carried else NOBODY
        return named & self._concerned(owner) if site and (owner := site.owner) else named

    def depending_on(self, site: Site) -> Kernels:
        declaration, owner = self.declarations.around(site), site.owner
        if declaration:
            return self._users_of(declaration)
        if owner:
            return self.reaching(owner)
        return NOBODY

    def callers_between(self, kernels: Set[str], *holders: Node) -> Iterator[tuple[Node, Kernels]]:
        """The functions on the ways from `kernels` to `holders`, each with the kernels that pass through it."""
        found, seen = list(holders) if kernels else [], set(holders)
        for node in found:
            for caller in () if node.kind == "kernel" else self.graph.callers(node):
                if caller not in seen:
                    seen.add(caller)
                    if through := self.reaching(caller) & kernels:
                        found.append(caller)
                        yield caller, through

    def _reaching(self, node: Node) -> Kernels:
        return frozenset(kernel.id for kernel in self.graph.kernels_reaching(node))

    def _reaching_or_launched(self, node: Node) -> Kernels:
        launched = () if node.runs_on_device else self.graph.kernels_launched_by(node)
        return self.reaching(node).union(kernel.id for kernel in launched)

    def _users_of(self, declaration: Outer) -> Kernels:
        return self._named_by_bits(self._dependents.get(declaration, 0))

    @cached_property
    def _dependents(self) -> dict[Outer | Node, int]:
        """Bit n stands for the graph's nth kernel."""
        bit = {kernel: 1 << number for number, kernel in enumerate(self.graph.kernels)}
        return self.declarations.spread(lambda node: sum(map(bit.__getitem__, self.graph.kernels_reaching(node))))

    def _ids(self, bits: int) -> Kernels:
        digits = reversed(f"{bits:b}")
        return frozenset(kernel.id for kernel, digit in zip(self.graph.kernels, digits, strict=False) if digit == "1")


def shared_waiting(context: Context) -> Callable[[CallGraph], Waiting]:
    declarations = Declarations(context.program, context.shared(shared_effects))
    return cache(lambda graph: Waiting(graph, declarations))
