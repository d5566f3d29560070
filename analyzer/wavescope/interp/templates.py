"""Binds and deduces template parameters."""

from collections.abc import Sequence

from wavescope.interp.domain import Walk
from wavescope.interp.memory import Memory
from wavescope.interp.scopes import ClassType, Scope
from wavescope.interp.types import INT, PACK, TYPE, Type
from wavescope.interp.values import GUESS, Value, as_type, identity, opaque, type_value
from wavescope.syntax import ir

# How well something fits a pattern; a set of overloads or specializations is ranked by the sum.
MISFIT, UNDECIDED, CONVERTED, DEDUCED, EXACT = -1000, 1, 2, 3, 5


class Templates:
    def __init__(self, walk: Walk, memory: Memory) -> None:
        self._walk = walk
        self._memory = memory

    def value(self, node: ir.Syntax, scope: Scope) -> Value:
        return self._memory.value(self._walk.evaluate(node, scope))

    def bind(self, parameters: Sequence[ir.Variable], arguments: Sequence[Value], scope: Scope) -> None:
        """As far as there are arguments."""
        for position, (parameter, argument) in enumerate(zip(parameters, arguments, strict=False)):
            if parameter.is_pack:
                scope.names[parameter.name] = Value(PACK, tuple(arguments[position:]))
            elif parameter.type is None or not argument.type.dtype:
                scope.names[parameter.name] = argument
            else:
                of = as_type(self._walk.evaluate(parameter.type, scope))
                scope.names[parameter.name] = self._memory.convert(argument, of)

    def complete(self, parameters: Sequence[ir.Variable], scope: Scope) -> list[Value]:
        """Gives the other parameters their defaults, or else stand-ins, and returns the values of all."""
        for position, parameter in enumerate(parameters):
            if parameter.name in scope.names:
                continue
            if parameter.is_pack:
                scope.names[parameter.name] = Value(PACK, ())
            elif parameter.value and parameter.name:
                self.bind([parameter], [self.value(parameter.value, scope).handed_on(parameter)], scope)
            elif parameter.type is None or not parameter.name:
                scope.names[parameter.name] = opaque("type", position, of=Type("opaque", f"#{position}", tags=GUESS))
            else:
                of = as_type(self._walk.evaluate(parameter.type, scope))
                scope.names[parameter.name] = self._memory.convert(opaque("template", position), of)
        values = (self._memory.value(scope.names[parameter.name]) for parameter in parameters)
        return [each for value in values for each in (value.data if value.type is PACK else (value,))]

    def match(self, pattern: ir.Syntax, actual: Value, unknowns: Sequence[str], scope: Scope) -> int:
        """Deduces the `unknowns` in a pattern into `scope`. `actual` is a type or a constant."""
        if type(pattern) is ir.Name and pattern.name in unknowns and not pattern.qualifier and not pattern.arguments:
            if (known := scope.names.setdefault(pattern.name, actual)) is actual:
                return DEDUCED
            return min(_compare(self._memory.value(known), actual), DEDUCED)
        of = as_type(actual)
        if isinstance(pattern, ir.PointerType | ir.ArrayType):
            if of.element is None:
                return UNDECIDED if of.kind == "opaque" else MISFIT
            if type(pattern) is ir.ArrayType and pattern.length and of.kind == "array":
                self.match(pattern.length, Value(INT, of.length, of.tags), unknowns, scope)
            return self.match(pattern.element, type_value(of.element), unknowns, scope) + 1
        if not _mentions(pattern, unknowns, scope):
            return _compare(self.value(pattern, scope), actual)
        if type(pattern) is ir.Name and pattern.arguments is not None:
            named = next(
                (each for each in _with_bases(of) if each.name == pattern.name or pattern.name in unknowns), None
            )
            if named:
                return DEDUCED + self._match_all(pattern.arguments, named, unknowns, scope)
            if of.dtype and not pattern.name.endswith("_t"):
                return MISFIT
        return UNDECIDED

    def _match_all(self, patterns: Sequence[ir.Syntax], of: Type, unknowns: Sequence[str], scope: Scope) -> int:
        fit = 0
        for position, pattern in enumerate(patterns):
            if type(pattern) is ir.Expansion:
                scope.names.setdefault(pattern.pattern.text, Value(PACK, tuple(of.arguments[position:])))
            elif position < len(of.arguments):
                fit += self.match(pattern, of.arguments[position], unknowns, scope)
            elif type(of) is ClassType:
                return MISFIT
        return fit


def _mentions(pattern: ir.Syntax, unknowns: Sequence[str], scope: Scope) -> bool:
    text = pattern.text
    return any(name in text for name in unknowns if name and name not in scope.names)


def _with_bases(of: Type) -> list[Type]:
    return [of, *(each for base in of.bases for each in _with_bases(base))] if type(of) is ClassType else [of]


def is_known(value: Value) -> bool:
    of = as_type(value)
    while of.element:
        of = of.element
    return (of.kind != "opaque" or not (of.name == "" or of.name[0] == "#" or of.name.endswith("_t"))) and not (
        value.type.dtype and value.tags & GUESS
    )


def _compare(expected: Value, actual: Value) -> int:
    if identity(expected) == identity(actual):
        return EXACT
    is_decided = is_known(expected) and is_known(actual) and (expected.type is TYPE) == (actual.type is TYPE)
    return MISFIT if is_decided else UNDECIDED
