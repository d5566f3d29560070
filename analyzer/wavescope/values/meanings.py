"""Which declarations and overloads a name means in a compiler pass. Every evaluation shares the answers."""

from collections.abc import Sequence
from functools import cache

from wavescope.facts.schema import Call, CallStyle
from wavescope.program import Node, Program, SourceFile, State, View
from wavescope.program.symbols import Declared
from wavescope.syntax.outline import ANONYMOUS

_VALUE_KINDS = ("variable", "enum", "alias", "class")


class Meanings:
    def __init__(self, program: Program) -> None:
        self._preprocessor = program.preprocessor
        self._symbols = program.symbols
        self.functions = cache(self._functions)
        self.methods = cache(self._methods)
        self.declarations = cache(self._declarations)
        self._usable = cache(self._usable_in)

    def _functions(
        self, name: str, qualifier: str, style: CallStyle, arity: int, caller: Node, view: View
    ) -> list[Node]:
        return self._built(self._symbols.resolve(Call(name, qualifier, style, arity), caller).nodes, view)

    def _methods(self, class_name: str, name: str, file: SourceFile, view: View) -> list[Node]:
        return self._built([node for node in self._symbols.methods(class_name, file) if node.name == name], view)

    def _built(self, nodes: Sequence[Node], view: View) -> list[Node]:
        """The overloads that a pass sees, and the unlikely ones only if it sees no others."""
        states = [self._preprocessor.state_at(node.file, node.facts.name_start, view) for node in nodes]
        floor = State.LIKELY if max(states, default=0) >= State.LIKELY else State.UNLIKELY
        return [node for node, state in zip(nodes, states, strict=True) if state >= floor]

    def is_usable(self, declared: Declared, view: View) -> bool:
        return declared.facts.kind in _VALUE_KINDS and self._state(declared, view) != State.DEAD

    def _state(self, declared: Declared, view: View) -> State:
        return self._preprocessor.state_at(declared.file, declared.facts.start, view)

    def _declarations(
        self, name: str, qualifier: str | None, file: SourceFile, namespace: str, view: View
    ) -> list[Declared]:
        """The declaration that a name means, or a class with its specializations."""
        candidates = self._usable(name, file, view)
        if qualifier is not None:
            inside = [each for each in candidates if each.facts.scope.rpartition("::")[2] == qualifier]
            renames = any(each.facts.kind == "namespace-alias" for each in self._symbols.declared(qualifier, file))
            candidates = inside or [each for each in candidates if renames or each.facts.kind == "enum"]
        else:
            enclosing = [each for each in candidates if _encloses(each.facts.scope, namespace)]
            innermost = max((len(each.facts.scope) for each in enclosing), default=0)
            candidates = [each for each in enclosing if len(each.facts.scope) == innermost] or [
                each for each in candidates if each.facts.scope.rpartition("::")[2] not in self._symbols.type_names
            ]
        is_class = candidates and candidates[0].facts.kind == "class"
        return [each for each in candidates if each.facts.kind == "class"] if is_class else candidates[:1]

    def _usable_in(self, name: str, file: SourceFile, view: View) -> list[Declared]:
        """Those that the pass sees, the unlikely ones last."""
        usable = (each for each in self._symbols.declared(name, file) if self.is_usable(each, view))
        return sorted(usable, key=lambda each: self._state(each, view) == State.UNLIKELY)


def _encloses(outer: str, inner: str) -> bool:
    outer = outer.removesuffix(ANONYMOUS).removesuffix("::")
    return not outer or f"{inner}::".startswith(f"{outer}::")
