"""Runs statements and declarations."""

from collections.abc import Callable, Iterator
from typing import Any

from wavescope.interp.arithmetic import binary
from wavescope.interp.branches import Branches
from wavescope.interp.calls import Calls
from wavescope.interp.classes import Classes
from wavescope.interp.domain import Domain, Walk
from wavescope.interp.memory import Memory
from wavescope.interp.scopes import Scope, Template
from wavescope.interp.state import Exit, State
from wavescope.interp.types import AUTO, BOOL, BRACES, INT, TEMPLATE, Type
from wavescope.interp.values import (
    GUESS,
    ONE,
    OPAQUE,
    TRUE,
    Braced,
    Operand,
    Ref,
    Value,
    as_type,
    element_type,
    known_length,
    opaque,
    region_of,
    type_value,
)
from wavescope.syntax import ir

_MOST_ELEMENTS = 4096  # of a range that is looped over
_JUMPS = ("return", "break", "continue", "stop")


class Statements:
    def __init__(
        self,
        walk: Walk,
        state: State,
        memory: Memory,
        classes: Classes,
        calls: Calls,
        branches: Branches,
        domain: Domain,
    ) -> None:
        self._walk = walk
        self._state = state
        self._memory = memory
        self._classes = classes
        self._calls = calls
        self._branches = branches
        self._domain = domain
        self.handlers: dict[type, Callable[[Any, Scope], object]] = {
            ir.Block: self._block,
            ir.Variable: self._variable,
            ir.Alias: self._alias,
            ir.Enum: self._enum,
            ir.If: self._if,
            ir.Loop: branches.loop,
            ir.RangeLoop: self._range_loop,
            ir.Switch: branches.switch,
            ir.Jump: self._jump,
            ir.Label: self._label,
            ir.StaticAssert: self._static_assert,
        }

    def _block(self, node: ir.Block, scope: Scope) -> None:
        state, execute, inner = self._state, self._walk.execute, scope.inner()
        for statement in node.body:
            if state.count:
                state.statement = statement
                execute(statement, inner)
            elif type(statement) is ir.Label:
                self._label(statement, inner)

    def _if(self, node: ir.If, scope: Scope) -> None:
        if isinstance(node.condition, ir.Group | ir.Variable):
            scope = scope.inner()
        condition = self._branches.truth(node.condition, scope)
        if node.is_constexpr:
            self._domain.observer.constant_needed(node.condition, condition, "`if constexpr`")
        self._branches.fork(node, condition, node.then, node.otherwise, scope, self._walk.execute)

    def _range_loop(self, node: ir.RangeLoop, scope: Scope) -> None:
        items, inner = self._walk.evaluate(node.items, scope), scope.inner()

        def conditions() -> Iterator[Value]:
            of = as_type(self._walk.evaluate(node.variable.type or ir.NOTHING, scope))
            for element in self._elements(items, node):
                self._bind(node.variable, of, element, inner)
                yield TRUE

        self._branches.repeat(node, conditions(), node.body, ir.NOTHING, inner)

    def _elements(self, items: Operand, at: ir.Syntax) -> list[Operand]:
        of = items.type.fields[""].type if "" in items.type.fields else items.type
        if of.kind == "array" and of.element:
            ref, step = self._calls.materialized(items), of.element.size
            return [Ref(of.element, ref.home, ref.at + index * step) for index in range(min(of.length, _MOST_ELEMENTS))]
        value = self._memory.value(items)
        if value.type is BRACES:
            return list(value.data.items)
        count, element = known_length(value.type), element_type(value.type)
        if count is None or type(value.data) is not int:
            return list(value.type.given) if len(value.type.given) > 2 else [opaque("element", at.start)]
        return [
            Ref(element, None, region_of(value.data) + index * element.size)
            for index in range(min(count, _MOST_ELEMENTS))
        ]

    def _jump(self, node: ir.Jump, scope: Scope) -> None:
        state, kind = self._state, "stop" if node.kind == "throw" else node.label or node.kind
        returned = self._walk.evaluate(node.value, scope) if node.value and kind == "return" else None
        if kind == "stop":
            self._domain.observer.stop(node, None)
        target = next((each for each in reversed(state.exits) if each.kind == kind), None)
        if not target and node.label:
            outer = next(each for each in reversed(state.exits) if each.kind == "return")
            target = Exit(kind, outer.serial, outer.frontier, outer.depth)
            state.exits.insert(state.exits.index(outer) + 1, target)
        if target and state.count:
            if returned is not None:
                is_read_now = (
                    type(returned) is Ref and (target.values or state.frontier > target.serial) and returned.type.dtype
                )
                target.values.append((state.mask, self._memory.value(returned) if is_read_now else returned, node))
            state.leave(target)

    def _label(self, node: ir.Label, scope: Scope) -> None:
        state = self._state
        for waiting in [each for each in state.exits if each.kind == node.name and each.kind not in _JUMPS]:
            state.close(waiting)
        if state.count:
            self._walk.execute(node.statement, scope)

    def _static_assert(self, node: ir.StaticAssert, scope: Scope) -> None:
        if self._domain.explorer.matters(node) or "32" in node.text:
            condition = self._branches.truth(node.condition, scope)
            self._domain.observer.constant_needed(node, condition, "a `static_assert`")
            if condition.data is False:
                self._domain.observer.stop(node, condition)

    def _alias(self, node: ir.Alias, scope: Scope) -> None:
        scope.names[node.name] = self._walk.evaluate(node.type, scope)

    def _enum(self, node: ir.Enum, scope: Scope) -> None:
        value = Value(INT, -1)
        for member in node.members:
            if member.value:
                value = self._memory.number(self._memory.value(self._walk.evaluate(member.value, scope)))
                self._domain.observer.constant_needed(member, value, "an enumerator")
            else:
                value = binary("+", value, ONE)
            scope.names[member.name] = value = self._memory.convert(value, INT) if value.type is BOOL else value
        scope.names[node.name] = type_value(INT)

    def _variable(self, node: ir.Variable, scope: Scope) -> Operand:
        written = self._walk.evaluate(node.type, scope) if node.type else type_value(AUTO)
        if type(written) is Ref or (written.type.dtype and type(node.type) is ir.Name):
            return written  # `a * b;` or `a & b;`, which only look like declarations
        if written.type is TEMPLATE and type(written) is Value and type(written.data) is Template:
            written = self._classes.instantiate(written.data, ())
        of = as_type(written)
        if "__shared__" in node.specifiers:
            scope.names[node.name] = self._domain.storage.shared(node, of)
        elif node.value is None:
            scope.names[node.name] = self._default(node, of)
        else:
            initial = self._walk.evaluate(node.value, scope)
            if (
                of.kind == "array"
                and of.element
                and not of.length
                and type(initial) is Value
                and initial.type is BRACES
            ):
                of = of.element.array(len(initial.data.items))
            self._bind(node, of, initial, scope)
            if "constexpr" in node.specifiers and type(bound := scope.names.get(node.name)) is Value:
                self._domain.observer.constant_needed(node, bound, "a `constexpr` variable")
        return scope.names.get(node.name, written)

    def _default(self, node: ir.Variable, of: Type) -> Ref:
        if of.kind == "opaque":
            return self._memory.new(of, opaque("variable", node.start, tags=GUESS | OPAQUE * (not of.arguments), of=of))
        made = self._memory.new(of)
        if not of.dtype:
            self._calls.initialize(made, Braced(()), node)
        return made

    def _bind(self, node: ir.Variable, of: Type, initial: Operand, scope: Scope) -> None:
        if node.bindings:
            scope.names |= zip(node.bindings, self._parts(initial, len(node.bindings)), strict=False)
        elif initial.type is BRACES and of.kind in ("record", "array") and type(initial) is Value:
            scope.names[node.name] = made = self._memory.new(of)
            self._calls.initialize(made, initial.data, node)
        else:
            scope.names[node.name] = self._calls.bound(node, of, initial, node)

    def _parts(self, whole: Operand, count: int) -> list[Operand]:
        if whole.type.kind == "record" and "" not in whole.type.fields:
            ref = self._calls.materialized(self._memory.value(whole))
            return [Ref(each.type, ref.home, each.offset) for each in whole.type.fields.values()]
        if whole.type is BRACES or whole.type.kind in ("record", "array"):
            return self._elements(whole, ir.NOTHING)
        value = self._memory.value(whole)
        return [
            value if value.type.dtype else opaque(value.data if type(value.data) is int else 0, at, tags=value.tags)
            for at in range(count)
        ]
