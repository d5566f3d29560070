"""Finds the definitions that a name may mean, by includes, scope and number of arguments."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from wavescope.facts.schema import Call
from wavescope.program.source import Node, SourceFile
from wavescope.program.visibility import Visibility, nearest
from wavescope.syntax.heads import arity_range
from wavescope.syntax.outline import Declaration, named_scope
from wavescope.syntax.words import identifiers

ANY_ARITY = -1

_MOST_GUESSES = 8  # a name with more unrelated definitions says nothing


class Declared(NamedTuple):
    file: SourceFile
    facts: Declaration


class Resolution(NamedTuple):
    nodes: Sequence[Node]
    guessed: bool = False
    is_ambiguous: bool = False  # there are no nodes because too many would fit


NOTHING = Resolution(())


class Symbols:
    def __init__(self, files: Sequence[SourceFile], visibility: Visibility) -> None:
        self.visibility = visibility
        self.functions: dict[str, dict[SourceFile, list[Node]]] = {}
        self.declarations: dict[str, dict[SourceFile, list[Declared]]] = {}
        self.type_names: set[str] = set()
        self._methods: dict[str, dict[SourceFile, list[Node]]] = {}
        self._resolved: dict[tuple[SourceFile, Call, str], Resolution] = {}
        self._classes: dict[tuple[SourceFile, str], frozenset[str]] = {}
        self._declared_arities = cache(self._prototype_arities)
        self._type_meaning = cache(self._read_type_name)
        for file in files:
            for node in file.functions:
                self.functions.setdefault(node.name, {}).setdefault(file, []).append(node)
                if node.facts.is_method:
                    self._methods.setdefault(class_of(node), {}).setdefault(file, []).append(node)
            for declaration in file.facts.declarations:
                if declaration.kind in ("class", "alias"):
                    self.type_names.update(declaration.names)
                if declaration.kind != "invocation":
                    for name in declaration.names:
                        self.declarations.setdefault(name, {}).setdefault(file, []).append(Declared(file, declaration))

    def declared(self, name: str, file: SourceFile) -> list[Declared]:
        """The declarations of a name that `file` sees, nearest first."""
        homes = self.declarations.get(name)
        return self.visibility.visible(file, homes) if homes else []

    def classes(self, name: str, file: SourceFile) -> frozenset[str]:
        """The classes of the tree that a type name involves, through aliases and their template arguments."""
        if name not in self.type_names:
            return frozenset()
        if (file, name) not in self._classes:
            found: set[str] = set()
            pending, seen = [(file, name)], {(file, name)}
            for user, word in pending:
                is_class, others = self._type_meaning(user, word)
                found.update([word] if is_class else ())
                pending += others - seen
                seen |= others
            self._classes[file, name] = frozenset(found)
        return self._classes[file, name]

    def _read_type_name(self, file: SourceFile, name: str) -> tuple[bool, set[tuple[SourceFile, str]]]:
        """Whether it names a class, and the type names in its aliases."""
        declared = self.declared(name, file)
        aliases = [each for each in declared if each.facts.kind == "alias"]
        words = ((home, word) for home, alias in aliases for word in identifiers(home.code[alias.start : alias.end]))
        is_class = any(each.facts.kind == "class" for each in declared)
        return is_class, {each for each in words if each[1] in self.type_names}

    def methods(self, class_name: str, file: SourceFile) -> list[Node]:
        homes = self._methods.get(class_name)
        return self.visibility.visible(file, homes) if homes else []

    def resolve(self, call: Call, caller: Node) -> Resolution:
        """Overloads that the number of arguments cannot tell apart are all returned."""
        if call.name not in self.functions:
            return NOTHING
        key = caller.file, call, caller.facts.scope
        if (found := self._resolved.get(key)) is None:
            found = self._resolved[key] = self._resolve(*key)
        if len(found.nodes) > 1 and call.style == "member":
            return self._by_receiver(found, caller)
        return found

    def _resolve(self, file: SourceFile, call: Call, scope: str) -> Resolution:
        homes = self.functions[call.name]
        visible = self._fitting(self.visibility.visible(file, homes), call, file, scope)
        if visible.nodes or call.name.startswith("__"):  # another file's shim for an intrinsic is not this one's
            return visible
        is_declared = any(each.facts.kind == "prototype" for each in self.declared(call.name, file))
        if not is_declared and call.style != "free":
            return NOTHING
        shared = {home: [node for node in nodes if not node.facts.is_static] for home, nodes in homes.items()}
        candidates = [node for home in nearest(file, filter(shared.get, shared)) for node in shared[home]]
        elsewhere = self._fitting(candidates, call, file, scope)
        if is_declared:
            return elsewhere
        # Without a declaration, a source file's function is more likely another program's than this one's.
        launched = any(launch.kernel.rpartition("::")[2] == call.name for launch in file.facts.launches)
        nodes = [
            node
            for node in elsewhere.nodes
            if (launched and node.kind == "kernel") or not _is_compiled_alone(node.file)
        ]
        if not call.qualifier:  # nor does a plain call mean the method of a class that the file does not see
            nodes = [node for node in nodes if not node.facts.is_method or node.name == class_of(node)]
        if len(elsewhere.nodes) > _MOST_GUESSES:
            return Resolution((), is_ambiguous=any(node.kind != "host" for node in nodes))
        return Resolution(nodes, True)

    def _fitting(self, nodes: list[Node], call: Call, file: SourceFile, scope: str) -> Resolution:
        nodes = [node for node in nodes if self.takes(node, call.arity)]
        if not nodes:
            return NOTHING
        if call.style == "member":
            return Resolution([node for node in nodes if node.facts.is_method])
        if call.qualifier:
            return self._qualified(nodes, call.qualifier, file)
        enclosing = [node for node in nodes if _encloses(node.facts.scope, scope)]
        if methods := [node for node in enclosing if node.facts.is_method]:
            return Resolution(methods)
        free = [node for node in nodes if not node.facts.is_method or node.name == class_of(node)]
        return Resolution(enclosing or free) if free else Resolution(nodes if scope else (), True)

    def takes(self, node: Node, arity: int) -> bool:
        facts = node.facts
        if arity == ANY_ARITY or facts.fewest_arguments <= arity <= facts.most_arguments:
            return True
        if arity > facts.most_arguments or node.name not in self.declarations:
            return False
        ranges = self._declared_arities(node.name, node.file)
        return any(fewest <= arity < most == facts.most_arguments for fewest, most in ranges)

    def _prototype_arities(self, name: str, file: SourceFile) -> set[tuple[int, int]]:
        prototypes = (each for each in self.declared(name, file) if each.facts.kind == "prototype")
        return {arity_range(home.code, prototype.body_start) for home, prototype in prototypes}

    def _qualified(self, nodes: list[Node], qualifier: str, file: SourceFile) -> Resolution:
        if exact := [node for node in nodes if f"::{named_scope(node.facts.scope)}".endswith(f"::{qualifier}")]:
            return Resolution(exact)
        first, last = qualifier.partition("::")[0], qualifier.rpartition("::")[2]
        classes = self.classes(last, file)
        if aliased := [node for node in nodes if class_of(node) in classes]:
            return Resolution(aliased)
        kinds = {each.facts.kind for each in self.declared(first, file)}
        if "namespace-alias" in kinds or (first.isupper() and len(first) > 2):
            return Resolution(nodes, True)
        if inner := [node for node in nodes if f"::{qualifier}::" in f"::{node.facts.scope}::"]:
            return Resolution(inner, True)
        # A template parameter or a base class may bring any method; `std::` and its like bring none of ours.
        is_type = bool(kinds) or not first.islower() or first.endswith(("_t", "_type", "_op", "traits"))
        return Resolution([node for node in nodes if node.facts.is_method and is_type], True)

    def _by_receiver(self, found: Resolution, caller: Node) -> Resolution:
        if len({node.facts.scope for node in found.nodes}) == 1:
            return found
        mentioned = {name for word in caller.names & self.type_names for name in self.classes(word, caller.file)}
        likely = [node for node in found.nodes if class_of(node) in mentioned]
        return Resolution(likely or found.nodes, len({node.facts.scope for node in likely}) != 1)


def class_of(node: Node) -> str:
    return node.facts.scope.rpartition("::")[2]


@lru_cache(maxsize=4096)
def _encloses(outer: str, inner: str) -> bool:
    outer = named_scope(outer)
    return not outer or f"{named_scope(inner)}::".startswith(f"{outer}::")


def _is_compiled_alone(file: SourceFile) -> bool:
    return not file.includers and file.path.lower().endswith((".cu", ".hip", ".cpp", ".cc", ".cxx", ".c"))
