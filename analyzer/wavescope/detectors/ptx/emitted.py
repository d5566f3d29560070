"""Whether the AMD build generates code for a device function. PTX in one that it drops is never assembled."""

from wavescope.knowledge.targets import Target
from wavescope.program import Node, Program, Site


class Reach:
    def __init__(self, program: Program, target: Target) -> None:
        self._program = program
        self._target = target
        self._known: dict[Node, bool] = {}
        self._mentions: dict[str, list[Site]] = {}

    def is_emitted(self, function: Node) -> bool:
        """False only if no call that the build sees can lead here."""
        if function not in self._known:
            same_use = (each for each in function.file.functions if each.start == function.start)
            self._known[function] = self._has_root(list(same_use) if function.generated else [function])
        return self._known[function]

    def _has_root(self, functions: list[Node]) -> bool:
        import networkx

        graph = self._program.graph_for(self._target)
        callers = (
            node for layer in networkx.bfs_layers(graph.digraph.reverse(copy=False), functions) for node in layer
        )
        return any(
            node.kind in ("kernel", "host") or graph.kernels_reaching(node) or self._may_have_unseen_caller(node)
            for node in callers
        )

    def _may_have_unseen_caller(self, node: Node) -> bool:
        """A library's entry point, an operator, or a function whose name stands where no call was resolved."""
        program = self._program
        if program.graph.callers(node):
            return any(site.owner is None for site in self._live_mentions(node.name))
        is_library = not node.file.includers and not any(each.kind == "kernel" for each in node.file.functions)
        is_implicit = node.facts.is_method or not node.name.isidentifier()
        return is_library or is_implicit or not program.kernels or bool(self._live_mentions(node.name))

    def _live_mentions(self, name: str) -> list[Site]:
        if name not in self._mentions:
            sites = self._program.occurrences([name])
            self._mentions[name] = [
                site for site in sites if not _introduces(site) and self._program.is_live(site, self._target)
            ]
        return self._mentions[name]


def _introduces(site: Site) -> bool:
    """Whether a name is being declared, defined or tested here, rather than used."""
    if owner := site.owner:
        return owner.facts.name_start == site.start
    prototypes = (each for each in site.file.facts.declarations if each.kind == "prototype")
    return bool(site.file.directive_at(site.start)) or any(each.start <= site.start < each.end for each in prototypes)
