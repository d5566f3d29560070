"""Runs the tree's functions and constructors, and initializes objects."""

from collections.abc import Sequence

from numpy import ndarray

from wavescope import limits
from wavescope.interp.classes import Classes
from wavescope.interp.domain import Domain, Walk
from wavescope.interp.memory import Memory
from wavescope.interp.overloads import Overload, Overloads
from wavescope.interp.scopes import Callee, ClassType, Scope
from wavescope.interp.state import State
from wavescope.interp.types import AUTO, BOOL, BRACES, PACK, TEMPLATE, UINT, VOID, Type
from wavescope.interp.values import (
    NONE,
    SAMPLE,
    UNCERTAIN,
    Braced,
    Operand,
    Ref,
    Value,
    Vector,
    as_type,
    identity,
    symbol,
)
from wavescope.syntax import ir

_DOUBT = Value(BOOL, True, SAMPLE)
_MOST_CONSTRUCTED = 64  # elements of one array


class Calls:
    def __init__(
        self, walk: Walk, state: State, memory: Memory, classes: Classes, overloads: Overloads, domain: Domain
    ) -> None:
        self._walk = walk
        self._state = state
        self._memory = memory
        self._classes = classes
        self._overloads = overloads
        self._constants: dict[tuple[object, ...], Value] = {}
        self.overloads = overloads.best
        self._domain = domain

    def call(self, callee: Callee, arguments: Sequence[Operand], at: ir.Syntax) -> Operand | None:
        """None if no overload fits, or if it is not to be followed."""
        return self.one_of([(callee, each) for each in self.overloads(callee, arguments)], arguments, at)

    def one_of(
        self, options: Sequence[tuple[Callee, Overload]], arguments: Sequence[Operand], at: ir.Syntax
    ) -> Operand | None:
        """A call that may mean any of several functions is an uncertain branch."""
        explorer, chosen = self._domain.explorer, 0
        if len(options) > 1:
            chosen = (explorer.forced(at, _DOUBT) or 0) % len(options)
            explorer.taken(at, chosen)
            for number, (callee, other) in enumerate(options):
                if number != chosen and explorer.missed(at, number, other.function, _DOUBT):
                    with self._state.speculation():
                        self.run(other, callee, arguments, at)
        return self.run(options[chosen][1], options[chosen][0], arguments, at) if options else None

    def run(self, overload: Overload, callee: Callee, arguments: Sequence[Operand], at: ir.Syntax) -> Operand:
        """A `constexpr` function is run once for each set of constants."""
        if not overload.function.is_constexpr or callee.this or callee.is_lambda:
            return self._run(overload, callee, arguments, at)
        values = [self._memory.value(each) for each in arguments]
        if not all(type(each.data) in (int, bool) and each.type.kind != "pointer" for each in values):
            return self._run(overload, callee, arguments, at)
        key = (
            overload.function,
            callee.scope,
            *((identity(each), each.tags, each.trail[:1]) for each in (*callee.arguments, *values)),
        )
        result = self._constants.get(key) or self._run(overload, callee, values, at)
        if type(result) is Value and not result.tags & UNCERTAIN and type(result.data) is not ndarray:
            self._constants[key] = result
        return result

    def _run(self, overload: Overload, callee: Callee, arguments: Sequence[Operand], at: ir.Syntax) -> Operand:
        state, function = self._state, overload.function
        if len(state.calls) > limits.MAX_CALL_DEPTH:
            if self._domain.explorer.matters(function):
                self._domain.explorer.gap("budget", at, f"calls nest more than {limits.MAX_CALL_DEPTH} deep")
            return NONE
        scope, _ = self._overloads.scope(overload, callee, arguments)
        statement, returned = state.statement, state.open("return")
        state.calls.append(at)
        defaults = [self._walk.evaluate(each, scope) for each in self._overloads.defaults(overload, len(arguments))]
        self._bind(function.parameters, [*arguments, *defaults], scope, at)
        if scope.this and scope.owner and function.name == scope.owner.name:
            self._construct_members(scope.this, scope.owner, function.initializers, scope)
        self._walk.execute(function.body or ir.NOTHING, scope)
        while state.exits[-1] is not returned:  # a `goto` that leads back, or into a block
            if self._domain.explorer.matters(function):
                self._domain.explorer.gap("unreached", at, f"a `goto` in `{function.name}` was not followed")
            state.close(state.exits[-1])
        state.close(returned)
        result = self._result(function, returned.values, scope)
        state.calls.pop()
        state.statement = statement
        return result.tagged(returned.tags) if type(result) is Value else result

    def _bind(
        self, parameters: Sequence[ir.Variable], arguments: Sequence[Operand], scope: Scope, at: ir.Syntax
    ) -> None:
        for position, parameter in enumerate(parameters):
            if parameter.is_pack:
                scope.names[parameter.name] = Value(PACK, tuple(arguments[position:]))
            elif parameter.name and parameter.type and position < len(arguments):
                of = as_type(self._walk.evaluate(parameter.type, scope))
                if of.kind == "array" and of.element and not parameter.is_reference:
                    of = of.element.pointer
                scope.names[parameter.name] = self.bound(parameter, of, arguments[position], at)

    def bound(self, variable: ir.Variable, of: Type, initial: Operand, at: ir.Syntax) -> Operand:
        """What the name of a variable or a parameter stands for."""
        if variable.is_reference and type(initial) is Ref:
            given = initial.type
            if given is of or of.kind == "opaque" or (given.kind == of.kind and not of.dtype) or given.kind == "array":
                return initial
            if "const" not in variable.specifiers and (given.kind != "opaque" or not initial.home or of.dtype):
                return Ref(of, initial.home, initial.at, initial.tags)
        value = self.converted(initial, of, at).handed_on(at)
        is_constant = not variable.specifiers.isdisjoint(("const", "constexpr"))
        if is_constant and value.type.kind in ("int", "float", "bool") and type(variable.type) is ir.Name:
            return value
        return self._memory.new(value.type if of is AUTO or value.type.kind == "other" else of, value)

    def _result(
        self, function: ir.Function, returns: Sequence[tuple[Vector, Operand, ir.Syntax]], scope: Scope
    ) -> Operand:
        if not returns:
            return NONE
        if function.returns_reference and len(returns) == 1:
            return returns[0][1]
        of = as_type(self._walk.evaluate(function.result, scope)) if function.result else AUTO
        result = None
        for mask, operand, at in returns:
            value = self.converted(operand, of, at).handed_on(at)
            result = value if result is None else self._memory.merge(mask, value, result)
        return result or NONE

    def converted(self, operand: Operand, to: Type, at: ir.Syntax) -> Value:
        """With constructors and conversion operators."""
        of = operand.type
        if of is to and of.kind != "array":
            return self._memory.value(operand)
        if of is BRACES and type(operand) is Value:
            return self.construct(to, operand.data, at)
        if to.kind == "record" and (of.kind not in ("record", "opaque") or (to.name == "dim3" and of.kind == "opaque")):
            return self.construct(to, Braced([operand]), at)
        if type(of) is ClassType and to.dtype and (operators := self._classes.conversions(of)):
            callee = Callee("cast", operators[:1], of.scope, self.materialized(operand))
            operand = self.call(callee, (), at) or operand
        if of.kind == "array" and to.kind == "array" and type(operand) is Ref:
            return self._memory.load(operand)
        return self._memory.convert(self._memory.value(operand), to, at)

    def materialized(self, operand: Operand) -> Ref:
        return operand if type(operand) is Ref else self._memory.new(operand.type, self._memory.value(operand))

    def construct(self, of: Type, given: Braced, at: ir.Syntax) -> Value:
        items = given.items
        if of is TEMPLATE or of is VOID:
            return NONE
        if of.kind == "opaque":
            return self._opaque_object(of, given, at)
        if of.dtype:
            return self.converted(items[0], of, at) if items else Value(of, of.dtype.type(0).item())
        made = self._memory.new(of)
        self.initialize(made, given, at)
        return self._memory.load(made)

    def _opaque_object(self, of: Type, given: Braced, at: ir.Syntax) -> Value:
        """An unknown type that is given one number is taken for a type of numbers."""
        values = [self._memory.value(each) for each in given.items]
        if of is AUTO and len(values) != 1:
            return Value(BRACES, given)
        if len(values) == 1 and (of is AUTO or (values[0].type.dtype and not of.arguments)):
            return values[0]
        made = Type("opaque", of.name, arguments=of.arguments, tags=of.tags, written=of.written, given=values)
        return Value(made, symbol(of.name, at.start, *map(identity, values)), of.tags)

    def initialize(self, ref: Ref, given: Braced, at: ir.Syntax) -> None:
        of, items = ref.type, given.items
        if len(items) == 1 and items[0].type is BRACES and type(items[0]) is Value and of.kind != "array":
            is_nested = (
                of.kind == "record" and len(of.fields) == 1 and "" not in of.fields and type(of) is not ClassType
            )
            if not is_nested:
                return self.initialize(ref, items[0].data, at)
        if len(items) == 1 and of.kind == "record" and items[0].type.name == of.name:
            return self._memory.store(ref, self._memory.value(items[0]))
        if type(of) is ClassType and of.scope:
            constructors = self._classes.methods(of, of.name)
            if constructors and self.call(Callee(of.name, constructors, of.scope, ref), items, at) is not None:
                return None
            self._construct_members(ref, of, (), of.scope)
        if of.name == "dim3":
            items = [*items, *[Value(UINT, 1)] * 3][:3]
            if type(self._memory.value(items[0]).data) is dict:
                return self._memory.store(ref, self._memory.value(items[0]))
        if not items and of.kind == "array" and type(of.element) is ClassType:
            for index in range(min(of.length, _MOST_CONSTRUCTED)):
                self.initialize(Ref(of.element, ref.home, ref.at + index * of.element.size), given, at)
        return self._fill(ref, list(items), given.designators, at) if items else None

    def _fill(self, ref: Ref, items: list[Operand], designators: Sequence[str], at: ir.Syntax) -> None:
        """An aggregate, from the front of `items`: inner braces may be left out."""
        of = ref.type
        if of.kind == "array" and of.element:
            parts = [(of.element, index * of.element.size) for index in range(min(of.length or len(items), len(items)))]
        else:
            fields = [of.fields.get(name) for name in designators] or list(of.fields.values())
            parts = [(field.type, field.offset) for field in fields if field]
        for inner, offset in parts:
            part = Ref(inner, ref.home, ref.at + offset)
            if not items:
                break
            if (
                inner.kind in ("array", "record")
                and items[0].type.dtype
                and inner.name != "dim3"
                and type(inner) is not ClassType
            ):
                self._fill(part, items, (), at)
            else:
                self._memory.store(part, self.converted(items.pop(0), inner, at))

    def _construct_members(self, this: Ref, of: ClassType, written: Sequence[ir.Call], scope: Scope) -> None:
        given = {each.callee.name: each for each in written if type(each.callee) is ir.Name}
        for base in of.bases:
            call = given.pop(base.name, None) or next((given[each] for each in given if each not in of.fields), None)
            if type(base) is ClassType:
                self.initialize(Ref(base, this.home, this.at), self._arguments(call, scope), call or ir.NOTHING)
        inner = Scope({}, scope, scope.file, scope.namespace, of, this)
        for name, field in of.fields.items():
            ref = Ref(field.type, this.home, this.at + field.offset)
            declared = next((each for each in of.members.get(name, ()) if type(each) is ir.Variable), None)
            if (call := given.get(name)) and field.is_reference and call.arguments:
                referred = self.materialized(self._walk.evaluate(call.arguments[0], scope))
                self._memory.store(ref, Value(field.type, self._memory.address(referred), referred.tags))
            elif call:
                self._memory.store(ref, self.construct(field.type, self._arguments(call, scope), call).handed_on(call))
            elif declared and declared.value:
                initial = self._walk.evaluate(declared.value, inner)
                self._memory.store(ref, self.converted(initial, field.type, declared))
            elif declared and (type(field.type) is ClassType or field.type.name == "dim3"):
                self.initialize(ref, Braced(()), declared)
        if delegate := given.get(of.name):
            self.initialize(this, self._arguments(delegate, scope), delegate)

    def _arguments(self, call: ir.Call | None, scope: Scope) -> Braced:
        return Braced([self._walk.evaluate(each, scope) for each in call.arguments] if call else ())
