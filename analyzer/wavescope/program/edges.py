"""Turns each function's references into the edges of the call graph."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from msgspec import Struct

from wavescope.facts.schema import Call, References
from wavescope.program.preprocessor import Preprocessor
from wavescope.program.source import Node, Site, SourceFile
from wavescope.program.symbols import ANY_ARITY, Symbols, class_of
from wavescope.syntax.directives import NO_BRANCH

_FUNCTOR_LAUNCHERS = frozenset({"device_kernel", "kernel_launch", "Kernel2", "launch_kernel_on_cluster"})


class Edge(Struct, frozen=True, gc=False):
    branches: tuple[int, ...]  # of the caller's file, in which the reference stands
    guessed: bool


_shared_edge = lru_cache(maxsize=4096)(Edge)  # a large tree has millions, of a few kinds


class LaunchSite(NamedTuple):
    site: Site
    launcher: Node | None
    kernels: list[Node]


Edges = dict[Node, dict[Node, Edge]]


class EdgeBuilder:
    def __init__(self, files: Sequence[SourceFile], symbols: Symbols, preprocessor: Preprocessor) -> None:
        self._files = files
        self._symbols = symbols
        self._macros = preprocessor.macros
        self._defined = {*self._macros, *symbols.type_names, *symbols.functions}
        self._known_macros: dict[tuple[SourceFile, str], list[Node]] = {}
        self._macro_nodes: dict[str, dict[SourceFile, list[Node]]] = {}
        self._implicit: dict[tuple[SourceFile, str], list[Node]] = {}
        self._operators_in = cache(_free_operators_in)
        self.edges: Edges = {}
        self.launches: list[LaunchSite] = []

    def build(self) -> None:
        self._promote_functor_kernels()
        for file in self._files:
            for node in file.nodes:
                self.edges[node] = {}
                for part in node.facts.references:
                    for callees, guessed in self._callees(node, part):
                        for callee in callees:
                            if callee.kind != "host" or _may_call_host(node, callee):
                                self._add(node, callee, part.branch, guessed)
            for include, header in file.fragments:
                if (owner := file.owner_at(include.start)) and header.fragment:
                    self._add(owner, header.fragment, include.branch, False)
        self._find_launches()
        self._hand_callees_to_kernels()

    def _add(self, caller: Node, callee: Node, branch: int, guessed: bool) -> None:
        callees, branches = self.edges[caller], (branch,)
        if known := callees.get(callee):
            callees[callee] = _shared_edge(tuple(dict.fromkeys(known.branches + branches)), known.guessed and guessed)
        else:
            callees[callee] = _shared_edge(branches, guessed)

    def _promote_functor_kernels(self) -> None:
        """In CUTLASS's style the `__global__` is the library's, and the user's kernel is a class's `operator()`."""
        users = [file for file in self._files if not _FUNCTOR_LAUNCHERS.isdisjoint(file.names)]
        for node in (node for file in users for node in file.functions if node.kind == "host"):
            if any(name not in self._symbols.functions for name in _FUNCTOR_LAUNCHERS & node.names):
                for name in sorted(node.names & self._symbols.type_names):
                    for method in self._implicitly_called(name, node.file):
                        head = method.file.code[method.facts.name_start : method.facts.body_start]
                        if method.name == "operator()" and re.search(r"Params\b.*\b(char|SharedStorage)\b", head, re.S):
                            method.kind = "kernel"

    def _callees(self, node: Node, part: References) -> Iterator[tuple[Sequence[Node], bool]]:
        """Groups of them, each with whether it is a guess."""
        symbols, called = self._symbols, set()
        for call in part.calls:
            if call.name in symbols.functions:
                called.add(call.name)
                found = symbols.resolve(call, node)
                yield found.nodes, found.guessed
        for name in filter(self._defined.__contains__, part.names):
            if name in self._macros and name != node.name:
                yield self._visible_macros(name, node), False
            if name in symbols.type_names:
                methods = self._implicitly_called(name, node.file)
                yield (methods if methods and name not in node.template_parameters() else ()), False
            elif name in symbols.functions and name not in called and name != node.name:
                nodes, guessed, _ = symbols.resolve(Call(name, "", "free", ANY_ARITY), node)
                passed = [each for each in nodes if each.kind == "kernel" or not guessed]
                if passed and not node.declares(name):
                    yield passed, guessed

    def _visible_macros(self, name: str, user: Node) -> list[Node]:
        file, homes = user.file, self._macros[name]
        if len(homes.get(file, ())) > 1 and user.kind != "macro":
            return _latest_in_each_branch([file.macros[index] for index in homes[file]], user)
        if (file, name) not in self._known_macros:
            if name not in self._macro_nodes:
                self._macro_nodes[name] = {home: [home.macros[index] for index in homes[home]] for home in homes}
            self._known_macros[file, name] = self._symbols.visibility.visible(file, self._macro_nodes[name])
        return self._known_macros[file, name]

    def _implicitly_called(self, type_name: str, file: SourceFile) -> list[Node]:
        """Constructors, destructors and operators run without being named."""
        if (file, type_name) not in self._implicit:
            self._implicit[file, type_name] = [
                method
                for class_name in sorted(self._symbols.classes(type_name, file))
                for method in self._symbols.methods(class_name, file)
                if method.name.lstrip("~") == class_of(method) or method.name.startswith("operator")
            ] + self._free_operators(type_name, file)
        return self._implicit[file, type_name]

    def _free_operators(self, type_name: str, file: SourceFile) -> list[Node]:
        homes = {each.file for each in self._symbols.declared(type_name, file) if each.facts.kind == "class"}
        ordered = sorted(homes, key=lambda home: home.path)
        return [node for home in ordered for node in self._operators_in(home) if type_name in node.names]

    def _find_launches(self) -> None:
        users: Edges = {}
        owners = (file.owner_at(launch.start) for file in self._files for launch in file.facts.launches)
        launchers = set(filter(None, owners))
        for caller, callees in self.edges.items():
            for callee in launchers.intersection(callees):
                users.setdefault(callee, {})[caller] = callees[callee]
        for file in self._files:
            for launch in file.facts.launches:
                site = Site(file, launch.start, launch.end)
                owner = site.owner
                kernels = self._launched(launch.kernel, owner, users) if owner else []
                self.launches.append(LaunchSite(site, owner, kernels))
                for kernel in kernels if owner and "##" in launch.kernel else ():
                    self._add(owner, kernel, file.branch_at(launch.start), True)  # type: ignore[arg-type]

    def _launched(self, written: str, owner: Node, users: Edges) -> list[Node]:
        """The kernels behind a launch: by name, or else those that reach it as a variable or an argument."""
        mentioned = self._kernels_named_by(owner)
        name = written.rpartition("::")[2]
        if named := [kernel for kernel in mentioned if kernel.name == name]:
            return named
        if "##" in name:
            parameters = (
                owner.file.facts.macros[owner.file.macros.index(owner)].parameters if owner.kind == "macro" else []
            )
            pattern = "".join(r"\w*" if piece in (parameters or ()) else re.escape(piece) for piece in name.split("##"))
            seen = self._symbols.visibility.seen_from(owner.file)
            return [n for file in seen for n in file.functions if n.kind == "kernel" and re.fullmatch(pattern, n.name)]
        nearby = [*self.edges[owner], *users.get(owner, ())]
        indirect = [kernel for node in nearby for kernel in self._kernels_named_by(node) if _only_names(node, kernel)]
        return [kernel for kernel in mentioned if _only_names(owner, kernel)] or list(dict.fromkeys(indirect))

    def _kernels_named_by(self, node: Node) -> list[Node]:
        return [callee for callee in self.edges[node] if callee.kind == "kernel" and callee is not node]

    def _hand_callees_to_kernels(self) -> None:
        """Device code that a launcher names runs in its kernels: a functor, a template argument, a lambda's callee."""
        for node, callees in list(self.edges.items()):
            if node.runs_on_device:
                continue
            handed = [each for each in callees if each.kind == "device" and _is_handed_over(each, node)]
            for kernel in self._generic_kernels(node) if handed else ():
                for callee in handed:
                    self._add(kernel, callee, NO_BRANCH, True)

    def _generic_kernels(self, launcher: Node) -> list[Node]:
        found, level = {launcher: None}, [launcher]
        while level:
            passing = (node for node in level if node is launcher or _forwards(node))
            level = [
                each for each in dict.fromkeys(c for node in passing for c in self.edges[node]) if each not in found
            ]
            found |= dict.fromkeys(level)
        return [node for node in found if node.kind == "kernel" and node.facts.is_template]


def _may_call_host(caller: Node, callee: Node) -> bool:
    return not caller.runs_on_device or caller.facts.is_host_too or is_constexpr(callee)


def is_constexpr(function: Node) -> bool:
    """Device code may call such a host function."""
    return "constexpr" in function.file.code[function.start : function.facts.name_start]


def _free_operators_in(file: SourceFile) -> list[Node]:
    return [node for node in file.functions if node.name.startswith("operator") and not node.facts.is_method]


def _forwards(node: Node) -> bool:
    return node.kind == "macro" or (node.kind == "host" and node.facts.is_template)


def _is_handed_over(callee: Node, launcher: Node) -> bool:
    if callee.name == "operator()" or "__device__" in launcher.names:
        return True
    is_called = any(call.name == callee.name for part in launcher.facts.references for call in part.calls)
    return not callee.facts.is_host_too or not (is_called or callee.facts.is_method)


def _only_names(node: Node, kernel: Node) -> bool:
    """Whether `node` refers to a kernel without launching it by name."""
    launches = (each for each in node.file.facts.launches if node.start <= each.start < node.end)
    return all(launch.kernel.rpartition("::")[2] != kernel.name for launch in launches)


def _latest_in_each_branch(macros: list[Node], user: Node) -> list[Node]:
    """A macro that a file defines anew for each function belongs to the function after it, or around it."""
    latest = {macro.facts.references[0].branch: macro for macro in macros if macro.start < user.start}
    return [macro for macro in macros if user.start < macro.start < user.end] or list(latest.values())
