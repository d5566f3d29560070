"""Which code must agree on one width: a kernel, its helpers, their constants, and the launchers that ask for it."""

from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple

import networkx

from wavescope.program import CallGraph, Node, Program, Site, SourceFile
from wavescope.syntax.words import identifiers

_MOST_HOMES = 40  # a name with more declarations says nothing of this one
_LAUNCH_DEPTH = 4  # calls from the host function that holds a width down to a launch


class _Declared(NamedTuple):
    """A constant, an alias or a prototype outside any function."""

    file: SourceFile
    start: int
    names: tuple[str, ...]


Holder = Hashable  # a function, a macro, a declaration, or a site that is in none of these


def holder_of(site: Site) -> Holder:
    if owner := site.owner:
        return owner
    found = site.file.declaration_at(site.start)
    return _Declared(site.file, found.start, tuple(found.names)) if found else site


class Sharing:
    def __init__(self, program: Program, calls: CallGraph, sites: Iterable[Site]) -> None:
        self._program, self._calls = program, calls
        graph: networkx.Graph[Holder] = networkx.Graph()
        for site in sites:
            graph.add_node(holder_of(site))
            graph.add_edges_from((holder_of(site), variable) for variable in self._variables_set(site))
        pending = list(graph)
        for holder in pending:
            for user in self._users(holder):
                if user not in graph:
                    pending.append(user)
                graph.add_edge(holder, user)
        for host in (each for each in pending if isinstance(each, Node) and each.kind == "host"):
            graph.add_edges_from((host, kernel) for kernel in self._launched(host) if kernel in graph)
        self.groups: list[set[Holder]] = list(networkx.connected_components(graph))
        self.group_of = {holder: number for number, group in enumerate(self.groups) for holder in group}

    def _variables_set(self, site: Site) -> Iterator[Holder]:
        """The variables and fields in which the host may keep the width that it reads."""
        owner = site.owner
        if owner and owner.kind == "host":
            before = site.file.code[site.file.statement_start(site.start) : site.start]
            target = before.partition("=")[0] if "=" in before else before.rpartition("&")[2] if "&" in before else ""
            for name in identifiers(target):
                for home, facts in self._program.symbols.declared(name, site.file):
                    if facts.kind == "variable":
                        yield _Declared(home, facts.start, (name,))

    def _users(self, holder: Holder) -> Iterator[Holder]:
        if isinstance(holder, _Declared):
            homes = self._program.symbols.declarations
            names = [name for name in holder.names if len(homes.get(name, ())) <= _MOST_HOMES]
            yield from map(holder_of, self._mentions(names, holder.file))
        elif isinstance(holder, Node) and holder.kind != "kernel":
            if holder.kind != "host" or not self._launched(holder):  # or else it is a launcher, and hands nothing up
                yield from self._calls.callers(holder)
            if holder.kind == "macro" or "constexpr" in holder.file.code[holder.start : holder.facts.name_start]:
                mentions = self._mentions([holder.name], holder.file)
                yield from (holder_of(site) for site in mentions if not site.owner)

    def _mentions(self, names: list[str], home: SourceFile) -> Iterator[Site]:
        visibility = self._program.visibility
        for file in self._program.files:
            if not file.names.isdisjoint(names) and home in visibility.seen_from(file):
                yield from (site for name in names for site in file.find(name))

    def _launched(self, host: Node) -> list[Node]:
        found, level = {host}, [host]
        for _ in range(_LAUNCH_DEPTH):
            callers = (node for node in level if not node.runs_on_device)
            level = [callee for node in callers for callee in self._calls.callees(node) if callee not in found]
            found.update(level)
        return [node for node in found if node.kind == "kernel"]
