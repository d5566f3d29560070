"""Evaluates operators, members, subscripts and types."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

from numpy import ndarray

from wavescope.interp.arithmetic import COMPARISONS, advanced, binary, read_literal, unary
from wavescope.interp.branches import Branches
from wavescope.interp.calls import Calls
from wavescope.interp.classes import Classes
from wavescope.interp.code import Code
from wavescope.interp.domain import Domain, Walk
from wavescope.interp.library import Library
from wavescope.interp.memory import Memory
from wavescope.interp.scopes import Callee, ClassType, Scope
from wavescope.interp.types import BOOL, CHOICE, FUNCTION, PACK, TYPE, ULONG, VOID
from wavescope.interp.values import (
    DATA,
    GUESS,
    NONE,
    ONE,
    OPAQUE,
    UNCERTAIN,
    UNKNOWN_TYPE,
    Operand,
    Ref,
    Value,
    as_type,
    element_type,
    identity,
    opaque,
    region_of,
    type_value,
)
from wavescope.syntax import ir
from wavescope.syntax.words import words_of

_ROW_PITCH = 1031  # elements, of a buffer whose shape is not known


class Expressions:
    def __init__(
        self,
        walk: Walk,
        memory: Memory,
        classes: Classes,
        calls: Calls,
        branches: Branches,
        library: Library,
        code: Code,
        domain: Domain,
    ) -> None:
        self._walk = walk
        self._memory = memory
        self._classes = classes
        self._calls = calls
        self._branches = branches
        self._library = library
        self._code = code
        self._domain = domain
        self._literals: dict[ir.Literal, Value] = {}
        self.handlers: dict[type, Callable[[Any, Scope], Operand]] = {
            ir.Literal: self._literal,
            ir.String: lambda node, scope: opaque("text", tags=GUESS | OPAQUE),
            ir.Binary: self._binary,
            ir.Logical: self._logical,
            ir.Unary: self._unary,
            ir.Assignment: self._assignment,
            ir.Conditional: self._conditional,
            ir.Index: self._index,
            ir.Member: self._field,
            ir.Cast: self._cast,
            ir.SizeOf: self._size,
            ir.TypeOf: lambda node, scope: type_value(as_type(self._walk.evaluate(node.operand, scope))),
            ir.PointerType: lambda node, scope: type_value(as_type(self._walk.evaluate(node.element, scope)).pointer),
            ir.ArrayType: self._array_type,
            ir.Expansion: self._expansion,
        }

    def _value(self, node: ir.Syntax, scope: Scope) -> Value:
        return self._memory.value(self._walk.evaluate(node, scope))

    def _literal(self, node: ir.Literal, scope: Scope) -> Value:
        if (value := self._literals.get(node)) is None:
            of, number = read_literal(self._code.spelling(node))
            value = (
                self._domain.observer.literal(node, Value(of, number, 0, (node,)))
                if of.kind == "int"
                else Value(of, number)
            )
            self._literals[node] = value
        return value

    def _binary(self, node: ir.Binary, scope: Scope) -> Operand:
        evaluate = self._walk.evaluate
        left = evaluate(node.left, scope)
        if left.type is TYPE and type(left) is Value:  # `(T)*p` and `(T)-1` parse as products and differences
            operand = self._unary(ir.Unary(node.source, node.start, node.end, node.operator, node.right), scope)
            return self._calls.converted(operand, left.data, node)
        if left.type.dtype:
            left = self._memory.value(left)
        return self.operate(node.operator, left, evaluate(node.right, scope), node, scope)

    def operate(self, symbol: str, first: Operand, second: Operand, at: ir.Syntax, scope: Scope) -> Operand:
        memory = self._memory
        left, right = memory.value(first), memory.value(second)
        if not (left.type.dtype and right.type.dtype):
            if "record" in (left.type.kind, right.type.kind):
                if (result := self._overloaded(symbol, (first, second), at, scope)) is not None:
                    return result
                left, right = self._unwrapped(first, left, at), self._unwrapped(second, right, at)
                if "record" in (left.type.kind, right.type.kind) and symbol not in COMPARISONS:
                    return self._library.compute(symbol, (left, right))
            if symbol in ("==", "!=") and not (left.type.dtype or right.type.dtype):
                return opaque(symbol, identity(left), identity(right), tags=left.tags | right.tags | OPAQUE)
            left, right = memory.number(left, right.type), memory.number(right, left.type)
        result, observer = binary(symbol, left, right), self._domain.observer
        if (
            result.tags & observer.watched_tags
            or (result.type is BOOL and result.tags & DATA)
            or (type(right.data) is int and right.data in observer.watched_numbers)
            or (type(left.data) is int and left.data in observer.watched_numbers)
        ):
            result.tags = observer.operation(at, symbol, left, right)
        return result

    def _unwrapped(self, operand: Operand, value: Value, at: ir.Syntax) -> Value:
        return self._calls.converted(operand, ULONG, at) if self._classes.conversions(value.type) else value

    def _overloaded(self, symbol: str, operands: Sequence[Operand], at: ir.Syntax, scope: Scope) -> Operand | None:
        name, first = f"operator{symbol}", operands[0]
        if type(first.type) is ClassType:
            method = self._classes.member(first.type, name, self._calls.materialized(first))
            if type(method) is Value and (result := self._calls.call(method.data, operands[1:], at)) is not None:
                return result
        functions = self._code.functions(name, "", scope.file, scope.namespace) if symbol not in ("=", "[]") else []
        return self._calls.call(Callee(name, functions), operands, at) if functions else None

    def _logical(self, node: ir.Logical, scope: Scope) -> Value:
        def truth(operand: ir.Syntax, scope: Scope) -> Value:
            return Value(BOOL, is_or) if operand is ir.NOTHING else self._branches.truth(operand, scope)

        left, is_or = self._branches.truth(node.left, scope), node.operator == "||"
        if type(left.data) is not ndarray and not left.tags & UNCERTAIN:
            return left if left.data == is_or else truth(node.right, scope).tagged(left.tags)
        if not _acts(node.right):
            right = truth(node.right, scope)
            if type(right.data) is not ndarray and right.data == is_or and not right.tags & UNCERTAIN:
                return right
            return Value(BOOL, left.data | right.data if is_or else left.data & right.data, left.tags | right.tags)
        then, otherwise = (ir.NOTHING, node.right) if is_or else (node.right, ir.NOTHING)
        mask, first, second = self._branches.fork(node, left, then, otherwise, scope, truth)
        return (first if mask is None or second is None else self._memory.merge(mask, first, second)).tagged(left.tags)

    def _conditional(self, node: ir.Conditional, scope: Scope) -> Operand:
        condition = self._branches.truth(node.condition, scope)
        is_uniform = type(condition.data) is not ndarray
        run = self._walk.evaluate if is_uniform and not condition.tags else self._value
        mask, first, second = self._branches.fork(node, condition, node.then, node.otherwise, scope, run)
        if mask is not None and second is not None:
            first = self._memory.merge(mask, self._memory.value(first), self._memory.value(second))
        return first.tagged(condition.tags) if type(first) is Value else first

    def _unary(self, node: ir.Unary, scope: Scope) -> Operand:
        symbol = node.operator
        if symbol == "!":
            return unary(symbol, self._branches.truth(node.operand, scope))
        operand = self._target(node.operand, scope) if symbol == "&" else self._walk.evaluate(node.operand, scope)
        if symbol == "&":
            is_function = operand.type is FUNCTION
            return operand if is_function else self._memory.pointer_to(self._calls.materialized(operand))
        if type(operand.type) is ClassType and (result := self._overloaded(symbol, (operand,), node, scope)):
            return result
        if symbol == "*":
            return self.pointee(operand)
        return unary(symbol, self._memory.number(self._memory.value(operand)))

    def pointee(self, pointer: Operand) -> Operand:
        value = self._memory.value(pointer)
        if value.type.element and value.type.kind == "pointer":
            return self._memory.at(value.data, value.type.element, value.tags)
        return self._element(value, Value(ULONG, 0)) if value.type.kind == "opaque" else pointer

    def _assignment(self, node: ir.Assignment, scope: Scope) -> Operand:
        memory = self._memory
        given = ONE if node.right is ir.NOTHING else self._walk.evaluate(node.right, scope)
        if given.type.dtype:
            given = memory.value(given)
        target = self._target(node.left, scope)
        if target.type.kind == "record":
            is_step = node.right is ir.NOTHING
            symbol, operands = (node.operator * 2, [target]) if is_step else (f"{node.operator}=", [target, given])
            if (result := self._overloaded(symbol, operands, node, scope)) is not None:
                return result
        old = memory.value(target) if node.operator else None
        if old is not None:
            given = self.operate(node.operator, old, given, node, scope)
        if type(target) is not Ref:
            self._domain.observer.escape(memory.value(given).tags)
            return given
        value = self._calls.converted(given, target.type, node)
        memory.store(target, value if old else value.handed_on(node))
        return old if old and node.gives_old_value else value

    def _index(self, node: ir.Index, scope: Scope) -> Operand:
        base, given = self._walk.evaluate(node.base, scope), self._walk.evaluate(node.index, scope)
        of, memory = base.type, self._memory
        if type(of) is ClassType and (result := self._overloaded("[]", (base, given), node, scope)) is not None:
            return result
        index = memory.number(memory.value(given))
        if of.kind == "record" and "" in of.fields:
            of = of.fields[""].type
        if of.kind == "array" and of.element:
            ref = self._calls.materialized(base)
            if ref.home and index.tags & UNCERTAIN and getattr(ref.home.slots.get(0), "type", None) is FUNCTION:
                return Value(CHOICE, list(ref.home.slots.values()))
            if ref.home is None:
                self._domain.observer.subscript(node, ref, index)
            return Ref(of.element, ref.home, advanced(ref.at, index.data, of.element.size), ref.tags | index.tags)
        if type(base) is Ref and of.kind == "opaque" and base.home is None:  # a row of an unknown buffer
            start = base.at >> 32 << 32
            return Ref(
                of,
                None,
                advanced(start + (base.at - start) * _ROW_PITCH % (1 << 31), index.data, 4),
                base.tags | index.tags,
            )
        value = memory.value(base)
        if value.type.element:
            address = advanced(value.data, index.data, value.type.element.size)
            return memory.at(address, value.type.element, value.tags | index.tags)
        is_own = value.type.kind != "opaque" or value.tags & OPAQUE
        if type(base) is Ref and base.home and type(index.data) is int and is_own and type(base.at) is int:
            return memory.member_of_opaque(base, index.data, value)
        return (
            self._element(value, index)
            if value.type.kind == "opaque"
            else memory.number(value).tagged(index.tags | OPAQUE)
        )

    def _element(self, container: Value, index: Value) -> Ref:
        """An unknown object that is subscripted is taken for a buffer."""
        of = element_type(container.type)
        return Ref(
            of, None, advanced(region_of(container.data), index.data, of.size), container.tags & ~OPAQUE | index.tags
        )

    def receiver(self, node: ir.Member, scope: Scope) -> Operand:
        whole = self._walk.evaluate(node.object, scope)
        return self.pointee(whole) if node.arrow and whole.type.kind != "opaque" else whole

    def _target(self, node: ir.Syntax, scope: Scope) -> Operand:
        """What is assigned to, or pointed at."""
        return (
            self.member(self.receiver(node, scope), node)
            if type(node) is ir.Member
            else self._walk.evaluate(node, scope)
        )

    def _field(self, node: ir.Member, scope: Scope) -> Operand:
        found = self.member(self.receiver(node, scope), node)
        known = self._domain.names.field(node.name, node)
        is_unknown = known and (
            (held := self._memory.value(found)).tags & UNCERTAIN or (type(held.data) is int and not held.data)
        )
        return known if known and is_unknown else found

    def member(self, whole: Operand, node: ir.Member) -> Operand:
        of, name, memory = whole.type, node.name, self._memory
        if (
            of.kind == "opaque"
            and type(whole) is Ref
            and whole.home
            and (held := memory.value(whole)).type.kind == "record"
        ):
            whole, of = held, held.type
        if type(whole) is Value and (field := of.fields.get(name)) and not field.is_reference:
            found: Value | None = whole.data.get(field.offset)
            if found is not None and found.type is field.type:
                return found.tagged(whole.tags)
        if of.kind == "record" and (found_member := self._classes.member(of, name, self._calls.materialized(whole))):
            return found_member
        if type(whole) is Ref and whole.home is None:
            return self._domain.names.member(opaque(name), name, node) or Ref(UNKNOWN_TYPE, None, whole.at, whole.tags)
        value = memory.value(whole)
        if value.type.kind == "opaque":
            value = self._domain.names.member(value, name, node) or opaque(value.data, name, tags=value.tags & ~OPAQUE)
        else:
            value = memory.number(value).tagged(0 if of.kind == "opaque" else OPAQUE)
        is_variable = type(whole) is Ref and type(whole.at) is int
        return memory.member_of_opaque(whole, name, value) if is_variable and type(whole) is Ref else value

    def _cast(self, node: ir.Cast, scope: Scope) -> Operand:
        written, operand = self._walk.evaluate(node.type, scope), self._walk.evaluate(node.operand, scope)
        to = as_type(written)
        if node.to_reference and (ref := self._calls.materialized(operand)):
            return ref if to.kind == "opaque" else Ref(to, ref.home, ref.at, ref.tags)
        return NONE if to is VOID else self._calls.converted(operand, to, node)

    def _size(self, node: ir.SizeOf, scope: Scope) -> Value:
        operand = self._walk.evaluate(node.operand, scope)
        if operand.type is PACK and type(operand) is Value:
            return Value(ULONG, len(operand.data))
        of = as_type(operand)
        return Value(ULONG, of.alignment if node.text.startswith("align") else of.size, of.tags)

    def _array_type(self, node: ir.ArrayType, scope: Scope) -> Value:
        element = as_type(self._walk.evaluate(node.element, scope))
        if node.length is None:
            return type_value(element.array(0))
        length = self._memory.number(self._value(node.length, scope))
        self._domain.observer.constant_needed(node.length, length, "the size of an array")
        count = int(length.data.max() if type(length.data) is ndarray else length.data)
        return type_value(element.array(max(count, 0), length.tags, (length.handed_on(node.length),)))

    def _expansion(self, node: ir.Expansion, scope: Scope) -> Operand:
        words = (ir.Name(node.source, node.start, node.end, word) for word in sorted(words_of(node.pattern.text)))
        packs = {
            each.name: found.data
            for each in words
            if type(found := _local(each.name, scope)) is Value and found.type is PACK
        }
        results = [self._walk.evaluate(node.initial, scope)] if node.initial else []
        for position in range(min(map(len, packs.values()), default=1)):
            inner = scope.inner()
            inner.names |= {name: pack[position] for name, pack in packs.items()}
            results.append(self._walk.evaluate(node.pattern, inner))
        if not node.operator:
            return Value(PACK, tuple(results))
        if node.operator == "," or not results:
            return NONE
        return reduce(
            lambda left, right: self.operate(
                node.operator[:1] if node.operator in ("&&", "||") else node.operator, left, right, node, scope
            ),
            results,
        )


def _local(name: str, scope: Scope | None) -> Operand | None:
    while scope and name not in scope.names:
        scope = scope.parent
    return scope.names[name] if scope else None


def _acts(node: ir.Syntax) -> bool:
    """Whether it calls, loads or assigns, so that it matters which threads evaluate it."""
    kind = type(node)
    if isinstance(node, ir.Binary) and kind is not ir.Assignment:
        return _acts(node.left) or _acts(node.right)
    if type(node) is ir.Unary:
        return node.operator == "*" or _acts(node.operand)
    return kind not in (ir.Name, ir.Literal, ir.Member)
