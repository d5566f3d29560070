"""What a name means at a place, in one compiler pass."""

from collections.abc import Sequence
from functools import cache

from wavescope.facts.schema import Call, Function
from wavescope.program.liveness import State
from wavescope.program.program import Program
from wavescope.program.source import Node, SourceFile
from wavescope.program.symbols import ANY_ARITY, Declared
from wavescope.program.views import View
from wavescope.syntax.outline import ANONYMOUS

_VALUE_KINDS = ("variable", "enum", "alias", "class")


class Resolver:
    def __init__(self, program: Program) -> None:
        self._preprocessor = program.preprocessor
        self._symbols = program.symbols
        self.functions = cache(self._functions)
        self.methods = cache(self._methods)
        self.declarations = cache(self._declarations)
        self._usable = cache(self._usable_in)

    def is_defined(self, name: str) -> bool:
        """Anywhere in the tree."""
        return name in self._symbols.functions or name in self._symbols.declarations

    def _functions(self, name: str, qualifier: str, file: SourceFile, namespace: str, view: View) -> list[Node]:
        """Every overload that is no method."""
        if name not in self._symbols.functions:
            return []
        place = Node.of(file, Function("", namespace, "host", 0, 0, 0, 0, []))
        found = self._symbols.resolve(Call(name, qualifier, "free", ANY_ARITY), place).nodes
        # Argument-dependent lookup and `using` bring overloads from other namespaces.
        visible = [] if qualifier else self._symbols.visibility.visible(file, self._symbols.functions[name])
        nodes = [node for node in dict.fromkeys((*found, *visible)) if not node.facts.is_method or "operator" in name]
        return self._built(nodes, view)

    def _methods(self, class_name: str, name: str, file: SourceFile, view: View) -> list[Node]:
        """Of any class, if `class_name` is empty."""
        homes = self._symbols.functions.get(name, {})
        nodes = (node for nodes in homes.values() for node in nodes)
        if class_name:
            own = [node for node in nodes if node.facts.scope.rpartition("::")[2] == class_name]
            seen = self._symbols.visibility.seen_from(file)
            return self._built([node for node in own if node.file in seen] or own, view)
        return self._built(
            [node for node in self._symbols.visibility.visible(file, homes) if node.facts.is_method], view
        )

    def prototypes(self, node: Node) -> list[Declared]:
        """They may hold a function's default arguments."""
        return [each for each in self._symbols.declared(node.name, node.file) if each.facts.kind == "prototype"]

    def _built(self, nodes: Sequence[Node], view: View) -> list[Node]:
        """The overloads that a pass sees, and the unlikely ones only if it sees no others."""
        states = [self._preprocessor.state_at(node.file, node.facts.name_start, view) for node in nodes]
        floor = State.LIKELY if max(states, default=0) >= State.LIKELY else State.UNLIKELY
        return [node for node, state in zip(nodes, states, strict=True) if state >= floor]

    def _state(self, declared: Declared, view: View) -> State:
        return self._preprocessor.state_at(declared.file, declared.facts.start, view)

    def _declarations(self, name: str, qualifier: str, file: SourceFile, namespace: str, view: View) -> list[Declared]:
        """The declaration at namespace scope that a name means, or a class with its specializations."""
        candidates = self._usable(name, file, view)
        if qualifier:
            inside = [each for each in candidates if qualifier in each.facts.scope.split("::")]
            declared = self._symbols.declared(qualifier, file)
            renames = any(each.facts.kind == "namespace-alias" for each in declared)
            candidates = inside or [each for each in candidates if renames or each.facts.kind == "enum"]
        elif enclosing := [each for each in candidates if _encloses(each.facts.scope, namespace)]:
            innermost = max(len(each.facts.scope) for each in enclosing)
            candidates = [each for each in enclosing if len(each.facts.scope) == innermost]
        classes = [each for each in candidates if each.facts.kind == "class"]
        defined = [each for each in candidates if not each.file.code.startswith("extern", each.facts.start)]
        return [each for each in classes if each.facts.scope == classes[0].facts.scope] or (defined or candidates)[:1]

    def _usable_in(self, name: str, file: SourceFile, view: View) -> list[Declared]:
        """Those outside classes that the pass sees, the unlikely ones last."""
        usable = [
            each
            for each in self._symbols.declared(name, file)
            if each.facts.kind in _VALUE_KINDS and self._state(each, view) and not _is_in_class(each)
        ]
        return sorted(usable, key=lambda each: self._state(each, view) == State.UNLIKELY)


def _is_in_class(declared: Declared) -> bool:
    file, facts = declared
    return bool(facts.scope) and any(each.body_start < facts.start < each.end for each in file.classes)


def _encloses(outer: str, inner: str) -> bool:
    outer = outer.removesuffix(ANONYMOUS).removesuffix("::")
    return not outer or f"{inner}::".startswith(f"{outer}::")
