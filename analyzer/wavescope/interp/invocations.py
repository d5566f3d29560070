"""Evaluates calls: to the tree, to libraries, and to what is not known."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from wavescope.interp.arithmetic import binary, cast
from wavescope.interp.calls import Calls
from wavescope.interp.classes import Classes
from wavescope.interp.code import Code
from wavescope.interp.domain import Domain, Invocation, Walk
from wavescope.interp.expressions import Expressions
from wavescope.interp.library import Library
from wavescope.interp.memory import Memory, alternatives
from wavescope.interp.names import Lookup
from wavescope.interp.scopes import Callee, ClassType, Scope, Template
from wavescope.interp.state import State
from wavescope.interp.types import BOOL, BRACES, CHOICE, FLOAT, FUNCTION, PACK, TEMPLATE, TYPE, Type
from wavescope.interp.values import (
    GUESS,
    NONE,
    OPAQUE,
    Braced,
    Operand,
    Ref,
    Value,
    all_tags,
    as_type,
    element_type,
    identity,
    known_length,
    opaque,
    region_of,
    type_value,
)
from wavescope.knowledge.language import language
from wavescope.program import Node
from wavescope.syntax import ir


class Invocations:
    def __init__(
        self,
        walk: Walk,
        state: State,
        memory: Memory,
        classes: Classes,
        lookup: Lookup,
        calls: Calls,
        expressions: Expressions,
        library: Library,
        code: Code,
        domain: Domain,
    ) -> None:
        self._walk = walk
        self._state = state
        self._memory = memory
        self._classes = classes
        self._lookup = lookup
        self._calls = calls
        self._expressions = expressions
        self._library = library
        self._code = code
        self._domain = domain
        self.handlers: dict[type, Callable[[Any, Scope], Operand]] = {
            ir.Call: self._call,
            ir.Launch: self._launch,
            ir.Braces: lambda node, scope: Value(BRACES, Braced(self.operands(node.items, scope), node.designators)),
            ir.Function: self._lambda,
            ir.Class: self._class,
            ir.New: self._new,
            ir.Asm: self._asm,
        }

    def operands(self, written: Sequence[ir.Syntax], scope: Scope) -> list[Operand]:
        operands: list[Operand] = []
        for each in written:
            operand = self._walk.evaluate(each, scope)
            if operand.type is PACK and type(operand) is Value:
                operands += operand.data
            else:
                operands.append(operand)
        return operands

    def _call(self, node: ir.Call, scope: Scope) -> Operand:
        written = node.callee
        if type(written) is ir.Member:
            return self._method(node, written, scope)
        callee = self._walk.evaluate(written, scope)
        if (
            callee.type.kind == "opaque"
            and type(written) is ir.Name
            and (comparison := _check(written.name)) is not None
        ):
            return self._check(node, comparison, scope)
        arguments = self.operands(node.arguments, scope)
        if node.braced and callee.type.kind == "opaque" and type(first := arguments[0]) is Value:
            return self._calls.construct(callee.type, first.data if first.type is BRACES else Braced(arguments), node)
        return self.apply(callee, arguments, node)

    def apply(self, callee: Operand, arguments: Sequence[Operand], at: ir.Syntax) -> Operand:
        of = callee.type
        if type(of) is ClassType and (
            method := self._classes.member(of, "operator()", self._calls.materialized(callee))
        ):
            callee = method
        value = self._memory.value(callee)
        of, data = value.type, value.data
        if of is TYPE or of is TEMPLATE:
            made = data if of is TYPE else as_type(self._classes.instantiate(data, ()))
            return self._calls.construct(made, Braced(arguments), at)
        if of is CHOICE:
            options = [
                (each.data, one)
                for each in alternatives(value)
                for one in self._calls.overloads(each.data, arguments)[:1]
            ]
            return self._calls.one_of(options, arguments, at) or NONE
        if of is FUNCTION:
            result = self._calls.call(data, arguments, at)
            return result or self._external(Invocation(data.name, None, data.arguments, arguments, at))
        is_object = type(callee) is Ref or not value.tags & OPAQUE or of.name[:1] == "#"
        if is_object and (result := self._library.functor(of, arguments)):
            return result
        if not is_object and (of.arguments or not arguments) and of.name[:1].isupper() and not of.name.isupper():
            found = self._domain.names.call(Invocation(of.name, of.qualifier, of.arguments, arguments, at))
            return found or self._calls.construct(of, Braced(arguments), at)
        call = Invocation(
            "" if is_object else of.name, of.qualifier, of.arguments, arguments, at, value if is_object else None
        )
        return self._external(call, of)

    def _method(self, node: ir.Call, written: ir.Member, scope: Scope) -> Operand:
        whole, name = self._expressions.receiver(written, scope), written.name
        if whole.type.kind == "opaque" and type(whole) is Ref and whole.home:
            held = self._memory.value(whole)
            whole = held if held.type.kind == "record" else whole
        method = (
            self._classes.member(whole.type, name, self._calls.materialized(whole))
            if whole.type.kind == "record"
            else None
        )
        if method and written.arguments is not None:
            method = self._lookup.applied(method, written, written.arguments, scope)
        arguments = self.operands(node.arguments, scope)
        if method:
            return self.apply(method, arguments, node)
        if array := whole.type.fields.get(""):
            ref = self._calls.materialized(whole)
            return Value(FLOAT, array.type.length) if name == "size" else Ref(array.type, ref.home, ref.at, ref.tags)
        template = self._lookup.template_arguments(written.arguments or (), scope)
        receiver = opaque("object") if type(whole) is Ref and not whole.home else self._memory.value(whole)
        call = Invocation(name, None, template, arguments, node, receiver)
        return (
            self._domain.names.call(call) or self._guessed_method(call, scope) or self._unknown_method(call, receiver)
        )

    def _guessed_method(self, call: Invocation, scope: Scope) -> Operand | None:
        """The receiver's class is not known, but the tree may have methods of that name that matter."""
        assert call.receiver
        is_open = call.receiver.type.name[:1] in ("", "#")
        if is_open and self._code.methods_named(call.name, scope.file):
            self._domain.explorer.unresolved(call.name, call.at)
        return None

    def _unknown_method(self, call: Invocation, receiver: Value) -> Operand:
        of = receiver.type
        if of.kind == "opaque" and not call.arguments:
            if call.name.endswith(("data", "data_ptr", "get")) or call.name in ("begin", "end"):
                element = as_type(call.template[0]) if call.template else element_type(of)
                offset = (known_length(of) or 0) * element.size if call.name == "end" else 0
                return Value(element.pointer, region_of(receiver.data) + offset, receiver.tags & ~OPAQUE)
            if call.name == "size" and of.given and of.given[0].type.kind == "int":
                return self._memory.value(of.given[0])
        return self._unknown(call)

    def _external(self, call: Invocation, named: Type | None = None) -> Operand:
        if call.name in language().stops:
            self._domain.observer.stop(call.at, None)
            self._state.leave(self._state.exits[0])
            return NONE
        if result := self._domain.names.call(call) or self._library.call(call):
            return result
        if named and named.arguments and not any(each.type.dtype for each in call.arguments):
            return self._calls.construct(named, Braced(call.arguments), call.at)
        self._domain.explorer.unresolved(call.name, call.at)
        return self._unknown(call)

    def _unknown(self, call: Invocation) -> Value:
        """A function of its arguments, which calls the lambdas and writes the variables that it is given."""
        memory = self._memory
        values = [memory.value(each) for each in (*filter(None, [call.receiver]), *call.arguments)]
        tags = 0
        for value in values:
            tags |= all_tags(value)
        self._domain.observer.escape(tags)
        numbers = [memory.number(each) for each in values if each.type.dtype or type(each.data) is dict]
        if self._code.view.device and any(type(each.data) is np.ndarray for each in numbers):
            result = _mixed(numbers).tagged(tags | OPAQUE)
        else:
            is_input = call.receiver is not None and not tags & OPAQUE  # such as `tensor.size(0)`
            result = opaque(call.name, *map(identity, values), tags=tags | GUESS | (0 if is_input else OPAQUE))
        for position, value in enumerate(values):
            if value.type is FUNCTION and value.data.is_lambda:
                parameters = value.data.candidates[0].parameters
                if self._domain.explorer.matters(value.data.candidates[0]):
                    self._calls.call(value.data, [opaque("parameter", at) for at in range(len(parameters))], call.at)
            elif (
                value.type.kind == "pointer"
                and (ref := self._library.pointee(value)).home
                and ref.type.kind in ("int", "float", "pointer")
            ):
                written = (
                    result if result.type.dtype else opaque(result.data, position, call.at.start, tags=tags | GUESS)
                )
                memory.store(ref, memory.convert(written, ref.type))
        return result

    def _check(self, node: ir.Call, comparison: str, scope: Scope) -> Value:
        """Its message is not evaluated."""
        given = [self._memory.value(each) for each in self.operands(node.arguments[: 1 + bool(comparison)], scope)]
        if comparison and len(given) == 2:
            given = [self._memory.value(self._expressions.operate(comparison, given[0], given[1], node, scope))]
        if given and given[0].type is BOOL and not np.all(given[0].data | ~self._state.mask):
            self._domain.observer.stop(node, given[0])
        return NONE

    def _launch(self, node: ir.Launch, scope: Scope) -> Value:
        kernel = self._memory.value(self._walk.evaluate(node.kernel, scope))
        written = node.configuration[:3], node.arguments if self._domain.names.needs_arguments(kernel) else ()
        shape, arguments = ([*map(self._memory.value, self.operands(each, scope))] for each in written)
        self._domain.names.launch(node, kernel, shape, arguments)
        return NONE

    def _lambda(self, node: ir.Function, scope: Scope) -> Value:
        if node.captures:
            outer, scope = scope, scope.inner()
            scope.names |= {each.name: self._walk.evaluate(each.value or ir.NOTHING, outer) for each in node.captures}
        candidates: list[Node | ir.Function] = [node]
        return Value(FUNCTION, Callee(f"lambda {node.start}", candidates, scope, is_lambda=True)) if node.body else NONE

    def _class(self, node: ir.Class, scope: Scope) -> Operand:
        """One that is defined in a function or in another class."""
        key = node.name or f"class {node.start}"
        if type(known := scope.names.get(key)) is Value and type(known.data) is ClassType:
            return known
        made = ClassType("record", key, 0, template=Template(key, [(node, scope)]))
        scope.names[key] = type_value(made)
        self._classes.define(made, node, scope.inner())
        return scope.names[key]

    def _new(self, node: ir.New, scope: Scope) -> Value:
        of = as_type(self._walk.evaluate(node.construction.callee, scope))
        if node.is_array:
            return self._memory.convert(opaque("new", node.start), of.pointer)
        return self._memory.pointer_to(self._calls.materialized(self._call(node.construction, scope)))

    def _asm(self, node: ir.Asm, scope: Scope) -> Value:
        memory = self._memory
        outputs = self.operands(node.outputs, scope)
        inputs = [memory.number(memory.value(each)) for each in self.operands(node.inputs, scope)]
        if (result := self._domain.names.asm(node, outputs, inputs)) is None:
            result = (
                _mixed(inputs).tagged(OPAQUE)
                if inputs
                else memory.number(opaque("asm", node.template, tags=GUESS | OPAQUE))
            )
            self._domain.observer.escape(result.tags)
        for output in outputs:
            if type(output) is Ref:
                memory.store(output, memory.convert(result, output.type))
        return NONE


def _mixed(numbers: Sequence[Value]) -> Value:
    """Their sum, since most unknown functions of one number convert it, and most of two combine them in any order."""
    plain = [
        each if each.type.kind != "pointer" else Value(FLOAT, cast(each.data % 251, FLOAT), each.tags)
        for each in numbers
    ]
    result = plain[0]
    for each in plain[1:]:
        result = binary("+", result, each)
    return result


@cache
def _check(name: str) -> str | None:
    """If the name is that of an assertion: the comparison that it makes, or nothing for a plain one."""
    if not re.fullmatch(language().check_pattern, name):
        return None
    return language().check_comparisons.get(name[-3:], "")
