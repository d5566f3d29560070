"""The call graph over kernels, device functions, macros and host functions."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from wavescope.program.edges import Edge, Edges, LaunchSite, is_constexpr
from wavescope.program.source import Node, Site

if TYPE_CHECKING:
    import networkx


class CallGraph:
    """An edge is a call, a macro use or a mention. One that ends at a kernel is a launch, which no path crosses."""

    def __init__(
        self, edges: Edges, launches: list[LaunchSite], kernels: list[Node], whole: "CallGraph | None" = None
    ) -> None:
        self._whole = whole  # that this one is a part of
        self.launch_sites = launches
        self._edges = edges
        self.kernels = kernels
        self._launches: dict[Node, list[LaunchSite]] = {}
        for launch in launches:
            for kernel in launch.kernels:
                self._launches.setdefault(kernel, []).append(launch)
        self._launched: dict[Node, list[Node]] = {}
        self._parents = {kernel: self._search(kernel) for kernel in kernels}
        self._reaching: dict[Node, list[Node]] = {}
        for kernel, parents in self._parents.items():
            for node in parents:
                self._reaching.setdefault(node, []).append(kernel)

    @cached_property
    def digraph(self) -> "networkx.DiGraph[Node]":
        import networkx

        digraph: networkx.DiGraph[Node] = networkx.DiGraph()
        digraph.add_nodes_from(self._edges)
        digraph.add_edges_from((caller, callee) for caller, callees in self._edges.items() for callee in callees)
        return digraph

    def filtered(self, keep: Callable[[Node, Node, Edge], bool]) -> "CallGraph":
        """The graph with only some edges; itself if that is all of them."""
        edges = {}
        for caller, callees in self._edges.items():
            kept = {callee: edge for callee, edge in callees.items() if keep(caller, callee, edge)}
            edges[caller] = callees if len(kept) == len(callees) else kept
        if sum(map(len, edges.values())) == sum(map(len, self._edges.values())):
            return self
        return CallGraph(edges, self.launch_sites, self.kernels, self)

    def _search(self, kernel: Node) -> dict[Node, Node | None]:
        parents: dict[Node, Node | None] = {kernel: None}
        order = [kernel]
        for node in order:
            for callee in self._edges[node]:
                if callee not in parents and _may_run_in_kernel(callee):
                    parents[callee] = node
                    order.append(callee)
        return parents

    def callees(self, node: Node) -> dict[Node, Edge]:
        return self._edges[node]

    def callers(self, node: Node) -> list[Node]:
        if self._whole:
            return [caller for caller in self._whole.callers(node) if node in self._edges[caller]]
        return list(self.digraph.predecessors(node))

    def reached_by(self, kernel: Node) -> Iterable[Node]:
        """The kernel and every function and macro that it uses, nearest first."""
        return self._parents[kernel].keys()

    def kernels_reaching(self, node: Node) -> list[Node]:
        return self._reaching.get(node, [])

    def path(self, kernel: Node, node: Node) -> list[Node]:
        """A shortest way from a kernel to a function that it reaches, both included."""
        parents, way = self._parents[kernel], [node]
        while parent := parents[way[-1]]:
            way.append(parent)
        return way[::-1]

    def launches(self, kernel: Node) -> list[LaunchSite]:
        """Its launches; for a kernel that is handed to a wrapper or a library, the places that name it."""
        direct = self._launches.get(kernel, [])
        covered = {launch.launcher for launch in direct}
        named = [caller for caller in self.callers(kernel) if caller not in covered and caller is not kernel]
        return direct + [LaunchSite(_mention(kernel, caller), caller, [kernel]) for caller in named]

    def launchers(self, kernel: Node) -> list[Node]:
        """The functions that launch it, and the macros through which they do."""
        found = list(dict.fromkeys(launch.launcher for launch in self.launches(kernel) if launch.launcher))
        for node in found:
            if (node.kind == "macro" and kernel in self._edges[node]) or (
                node.kind == "macro" and self._is_relay(node)
            ):
                found += [caller for caller in self.callers(node) if caller not in found]
        return found

    def _is_relay(self, macro: Node) -> bool:
        """A macro that launches through another macro, as opposed to one that is given its kernel."""
        return not any(macro.start <= launch.start < macro.end for launch in macro.file.facts.launches)

    def kernels_launched_by(self, node: Node) -> list[Node]:
        """Directly, or through macros."""
        if node not in self._launched:
            found = [node]
            for each in found:
                if each is node or each.kind == "macro":
                    found += [c for c in self._edges[each] if c.kind in ("kernel", "macro") and c not in found]
            self._launched[node] = [each for each in found[1:] if each.kind == "kernel"]
        return self._launched[node]


def _may_run_in_kernel(node: Node) -> bool:
    """A `__host__ __device__` function or a macro has edges to host code too, which only the host takes."""
    return node.kind in ("device", "macro") or (node.kind == "host" and is_constexpr(node))


def _mention(kernel: Node, caller: Node) -> Site:
    name = kernel.qualified_name.rpartition("::")[2]
    return next(iter(caller.find(name)), Site(caller.file, caller.facts.name_start, caller.facts.name_start + 1))
