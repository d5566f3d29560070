"""Gives a name its value: a local, a member, a constant or a type of the tree, or something that CUDA provides."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from wavescope import limits
from wavescope.knowledge.lanes import lanes
from wavescope.program import Node
from wavescope.program.symbols import Declared
from wavescope.values.ir import Expr, Routine, Variable
from wavescope.values.objects import Instance, Scope, Type, type_of
from wavescope.values.value import UNKNOWN, Value

if TYPE_CHECKING:
    from wavescope.values.evaluator import Evaluator

_LIMITS = {
    **dict.fromkeys(("UINT32_MAX", "UINT_MAX"), (2**32 - 1, 32)),
    **dict.fromkeys(("INT32_MAX", "INT_MAX"), (2**31 - 1, 32)),
    **dict.fromkeys(("UINT64_MAX", "ULLONG_MAX", "ULONG_MAX", "SIZE_MAX"), (2**64 - 1, 64)),
    "CHAR_BIT": (8, 32),
}
_LIBRARY_TYPES = frozenset({"dim3", "BlockLoad", "BlockStore", "thread_block_tile", "numeric_limits"})
_DEEPEST_LOOKUP = 40


@cache
def _basic_types() -> dict[str, Value]:
    table = lanes()
    types = [Type(name, size) for size, names in table.other_types.items() for name in names]
    types += [
        Type(name, size, True, name[0] == "u" or name == "size_t")
        for size, names in table.integer_types.items()
        for name in names
    ]
    return {each.name: Value(target=each) for each in types}


@cache
def _provided_names() -> frozenset[str]:
    table = lanes()
    known = (*table.constants, *table.warp_classes, *_LIMITS, *_LIBRARY_TYPES, "conditional_t", "conditional", "type")
    return table.width_names().union(known)


@lru_cache(maxsize=8192)
def _is_provided(name: str) -> bool:
    return name in _provided_names() or "WARP_TRANSPOSE" in name


@cache
def _spelled_type(text: str) -> Value | None:
    """`unsigned long long` and its like."""
    words = text.split()
    sizes = [each.size for word in words if (each := type_of(_basic_types().get(word, UNKNOWN)))]
    if len(words) < 2 or not sizes:
        return None
    return Value(
        target=Type(text, min(sizes) if min(sizes) < 4 else max(sizes), "double" not in words, "unsigned" in words)
    )


class Names:
    def __init__(self, evaluator: "Evaluator") -> None:
        self._evaluator = evaluator
        self._symbols = evaluator.program.symbols
        self._meanings = evaluator.store.meanings
        self._basic_types = _basic_types()
        self._plain: dict[tuple[str, Node], Value] = {}
        self._view = evaluator.view
        self._known: dict[tuple[object, ...], Value] = {}
        self._lookups = 0
        self._depth = 0

    def value(self, name: Expr, scope: Scope) -> Value:
        """Of a name that is not a local one."""
        if name.parts or name.of or scope.this or not scope.caller:
            return self._look_up(name, scope)
        if (value := self._plain.get(key := (name.text, scope.caller))) is None:
            value = self._look_up(name, scope)
            # It means the same all through the function, unless its value is still being found or names its place.
            if not self._depth and not _is_provided(name.text):
                self._plain[key] = value
        return value

    def _look_up(self, name: Expr, scope: Scope) -> Value:
        text = name.text
        if text in self._basic_types and not name.parts and text not in self._symbols.declarations:
            return self._basic_types[text]
        arguments = self._evaluator.template_arguments(name, scope) if name.parts else []
        if name.of is not None:
            owner = type_of(self._evaluator.evaluate(name.of, scope))
            if owner and owner.declared:
                return self.member(owner, text, arguments) or self._evaluator.calls.functions(name, arguments, scope)
        elif scope.this:
            if text == "this":
                return Value(target=scope.this)
            if found := scope.this.fields.get(text) or self.member(scope.this.type, text, arguments):
                return found
        declared = self._global(name, arguments, scope) if text in self._symbols.declarations else None
        return declared or self._provided(name, arguments, scope)

    def member(self, owner: Type, name: str, arguments: Sequence[Value] = ()) -> Value | None:
        if name in owner.bindings:
            return owner.bindings[name]
        if owner.declared:
            file, facts = owner.declared
            for each in self._symbols.declarations.get(name, {}).get(file, ()):
                inside = facts.start < each.facts.start < facts.end and each.facts.scope == owner.scope
                if inside and self._meanings.is_usable(each, self._view):
                    return self._declared(each, name, arguments, owner)
        for base in owner.bases:
            if found := self.member(base, name, arguments):
                return found
        return None

    def _global(self, name: Expr, arguments: Sequence[Value], scope: Scope) -> Value | None:
        qualifier = name.of.text if name.of else None
        candidates = self._meanings.declarations(name.text, qualifier, scope.code.file, scope.namespace, self._view)
        if candidates and candidates[0].facts.kind == "class":
            return self._class(candidates, arguments, None)
        return self._declared(candidates[0], name.text, arguments, None) if candidates else None

    def _declared(self, declared: Declared, name: str, arguments: Sequence[Value], owner: Type | None) -> Value:
        if declared.facts.kind == "class":
            return self._class([declared], arguments, owner)
        key = id(declared.facts), name, owner, *map(_identity, arguments)
        if key in self._known or not self._may_look_up():
            return self._known.get(key, UNKNOWN)
        self._known[key] = UNKNOWN
        self._depth += 1
        scope = self._scope_of(declared, owner)
        for statement in scope.code.root.parts:
            if type(statement) is Routine:
                self._evaluator.bind_template(statement, arguments, scope)
            self._evaluator.execute(statement, scope)
        self._depth -= 1
        value = scope.names.get(name, UNKNOWN)
        may_change = declared.facts.kind == "variable" and not owner and not _declares_constant(scope.code.root)
        self._known[key] = value = value.forgotten() if may_change else value
        return value

    def _may_look_up(self) -> bool:
        """Template libraries can keep an evaluation busy with types alone."""
        self._lookups += 1
        self._evaluator.trace.exhausted |= self._lookups > limits.MAX_DECLARATION_LOOKUPS
        return self._depth <= _DEEPEST_LOOKUP and self._lookups <= limits.MAX_DECLARATION_LOOKUPS

    def _scope_of(self, declared: Declared, owner: Type | None) -> Scope:
        code = self._evaluator.store.declaration(declared, self._evaluator.view)
        return Scope(code, declared.facts.scope, this=Instance(owner) if owner else None)

    def _class(self, candidates: list[Declared], arguments: Sequence[Value], owner: Type | None) -> Value:
        """The specialization that the arguments select, or else the primary template."""
        key = id(candidates[0].facts), len(candidates), owner, *map(_identity, arguments)
        if key in self._known or not self._may_look_up():
            return self._known.get(key, UNKNOWN)
        self._known[key] = UNKNOWN
        self._depth += 1
        chosen: tuple[Declared, Scope, Routine | None] | None = None
        for declared in candidates:
            scope = self._scope_of(declared, owner)
            head = next((each for each in scope.code.root.parts if isinstance(each, Routine)), None)
            if head and head.specialization and self._evaluator.matches(head, arguments, scope):
                chosen = declared, scope, head
                break
            if not chosen and not (head and head.specialization):
                chosen = declared, scope, head
        self._known[key] = result = self._instantiate(*chosen, arguments, owner) if chosen else UNKNOWN
        self._depth -= 1
        return result

    def _instantiate(
        self, declared: Declared, scope: Scope, head: Routine | None, arguments: Sequence[Value], owner: Type | None
    ) -> Value:
        if head and not head.specialization:
            self._evaluator.bind_template(head, arguments, scope)
        name = declared.facts.names[0]
        named = (base for base in (head.bases if head else ()) if base.text != name)
        bases = [base for each in named if (base := type_of(self._evaluator.evaluate(each, scope)))]
        enclosing = [owner] if owner else []
        return Value(
            target=Type(name, arguments=arguments, declared=declared, bindings=scope.names, bases=bases + enclosing)
        )

    def _provided(self, name: Expr, arguments: Sequence[Value], scope: Scope) -> Value:
        text, evaluator = name.text, self._evaluator
        if found := self._basic_types.get(text) or (_spelled_type(text) if " " in text else None):
            return found
        if not _is_provided(text):
            return evaluator.calls.functions(name, arguments, scope)
        table, place = lanes(), evaluator.place(name, scope)
        if text in table.runtime_width:
            return evaluator.hardware_width(place).but(not_constant=place)
        if text in table.constant_width:
            return evaluator.hardware_width(place)
        if text in table.constants:
            return Value(table.constants[text], trail=(place,), bits=32)
        if text in _LIMITS:
            return Value(_LIMITS[text][0], trail=(place,), bits=_LIMITS[text][1], unsigned=text[0] in "US")
        if text in _LIBRARY_TYPES or text in table.warp_classes or "WARP_TRANSPOSE" in text:
            provided = Type(text, arguments=arguments, named_at=place)
            evaluator.trace.library_types.append(provided)
            return Value(target=provided)
        if text in ("conditional_t", "conditional") and len(arguments) == 3 and arguments[0].constant is not None:
            return arguments[1 if arguments[0].constant else 2]
        if text == "type" and name.of and name.of.text == "conditional":
            return evaluator.evaluate(name.of, scope)
        return evaluator.calls.functions(name, arguments, scope)


def _declares_constant(root: Expr) -> bool:
    for part in root.parts:
        for each in (part, *part.parts):
            if type(each) is Variable and not each.specifiers.isdisjoint(("const", "constexpr")):
                return True
    return False


def _identity(argument: Value) -> tuple[object, ...]:
    """Template arguments that are alike in this give one instance. A width keeps its whole way, for the report."""
    trail = argument.trail if argument.constant in (16, 32, 64) else argument.trail[:1]
    return argument.constant, argument.hardware, argument.target, argument.marks, trail
