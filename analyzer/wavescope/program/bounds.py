"""The ranges that an integer expression in the IR may lie in, one for each way in which it gets its value."""

import math
import operator
from collections.abc import Callable, Iterable, Mapping
from itertools import product
from typing import NamedTuple

from wavescope.knowledge.language import language
from wavescope.knowledge.toolkit import toolkit
from wavescope.program.flow import Expression, Flow, is_overwritten, name_of, returned, without_casts
from wavescope.program.scopes import Declaration
from wavescope.program.typing import Type
from wavescope.syntax import ir
from wavescope.syntax.conditions import parse_integer

_MOST_RANGES = 12  # more are merged
_DEEPEST = 40
_MOST_STEPS = 3000  # for one question; what is left then has the range of its type
_LESS = ("<", "<=")
_GREATER = (">", ">=")


class Range(NamedTuple):
    """Sizes and counts are taken not to be negative."""

    low: int
    high: float
    origin: Expression | None = None  # the largest number that is written in it
    is_capped: bool = False  # `high` is a limit that the code sets, and the value would pass it otherwise

    @property
    def exact(self) -> int | None:
        return self.low if self.low == self.high else None


ANY = Range(0, math.inf)
Arguments = Mapping[ir.Syntax, list[Range]]


def size_of(of: Type | None) -> int | None:
    """In bytes, for a scalar or a vector of the language or the toolkit."""
    name, table = of.builtin if of else "", language()
    short = name.replace("unsigned ", "u").replace("signed ", "").replace(" ", "")
    sizes = {
        each: size for kind in (table.signed, table.unsigned, table.floating) for size in kind for each in kind[size]
    }
    if short[:-1] in sizes and short[-1] in "1234":
        return sizes[short[:-1]] * int(short[-1])
    return sizes.get(short)


class Bounds:
    def __init__(self, flow: Flow) -> None:
        self._flow = flow
        self._open: list[object] = []
        self._steps = 0

    def of(self, expression: Expression) -> list[Range]:
        self._steps = 0
        return self._ranges(expression, {})

    def along_x(self, shape: Expression) -> list[Range]:
        """Of a grid or a block, which is a number or a `dim3`."""
        return [each for extent in self._extents(shape, {shape}) for each in self.of(extent)]

    def _extents(self, shape: Expression, seen: set[Expression]) -> list[Expression]:
        match syntax := without_casts(shape.syntax):
            case ir.Braces(items=[first, *_]) | ir.Call(callee=ir.Name(name="dim3"), arguments=[first, *_]):
                return self._extents(shape.beside(first), seen)
        shape = shape.beside(syntax)
        if self._flow.typing.name_of(*shape) != "dim3":
            return [shape]
        variable = self._flow.variable(shape)
        members = (
            (each.beside(each.parent) for each in self._flow.references(variable) if each.parent) if variable else ()
        )
        set_later = [each for each in members if name_of(each.syntax) == "x" and is_overwritten(each)]
        values = [each.beside(to.right) for each in set_later if type(to := each.parent) is ir.Assignment]
        wholes = [each for each in self._flow.definitions(shape) if each not in seen]
        seen.update(wholes)
        return values or [each for whole in wholes for each in self._extents(whole, seen)] or [shape]

    def constants(self, expression: Expression) -> set[int]:
        return {each.low for each in self.of(expression) if each.exact is not None}

    def constant(self, expression: Expression) -> int | None:
        """If it has the same value in every way."""
        values = {each.exact for each in self.of(expression)}
        return values.pop() if len(values) == 1 else None

    def _ranges(self, expression: Expression, given: Arguments) -> list[Range]:
        self._steps += 1
        if self._steps > _MOST_STEPS or len(self._open) > _DEEPEST or expression in self._open:
            return [self._whole(expression)]
        self._open.append(expression)
        found = self._compute(expression, given) or [self._whole(expression)]
        self._open.pop()
        return _merged(found)

    def _compute(self, expression: Expression, given: Arguments) -> list[Range]:
        def ranges(syntax: ir.Syntax) -> list[Range]:
            return self._ranges(expression.beside(syntax), given)

        match syntax := expression.syntax:
            case ir.Literal():
                return _exactly(parse_integer(syntax.text), expression)
            case ir.SizeOf():
                return _exactly(size_of(self._flow.typing.type_of(syntax.operand, expression.scope)), expression)
            case ir.Cast():
                return self._converted(ranges(syntax.operand), expression)
            case ir.Braces(items=[only]):
                return ranges(only)
            case ir.Conditional():
                return _chosen(syntax, ranges(syntax.then), ranges(syntax.otherwise))
            case ir.Binary(operator=symbol) if symbol in _OPERATORS:
                return _combined(_OPERATORS[symbol], ranges(syntax.left), ranges(syntax.right))
            case ir.Index(base=ir.Member(name="maxGridSize"), index=ir.Literal(text="0")):
                return _exactly(toolkit().blocks_on_nvidia, expression)
            case ir.Name() | ir.Member():
                return self._variable(expression, given)
            case ir.Call():
                return self._call(syntax, expression, [ranges(each) for each in syntax.arguments])
        return []

    def _variable(self, expression: Expression, given: Arguments) -> list[Range]:
        flow = self._flow
        variable = flow.variable(expression)
        if variable is None:
            _, number = language().constants.get(name_of(expression.syntax), ("", None))
            return _exactly(number if type(number) is int else None, expression)
        if variable.syntax in given:
            return given[variable.syntax]
        found = [each for value in flow.definitions(expression) for each in self._ranges(value, given)]
        if self._is_set_elsewhere(variable):
            found.append(ANY)
        return self._converted(found, expression)

    def _is_set_elsewhere(self, variable: Declaration) -> bool:
        """Through its address."""
        assert type(variable.syntax) is ir.Variable
        if not variable.syntax.specifiers.isdisjoint(("const", "constexpr")) or variable.syntax.type is None:
            return False
        parents = (each.parent for each in self._flow.references(variable))
        return any(type(each) is ir.Unary and each.operator == "&" for each in parents)

    def _call(self, syntax: ir.Call, call: Expression, arguments: list[list[Range]]) -> list[Range]:
        found: list[Range] = []
        for callee in self._flow.callees(call):
            assert type(callee.root) is ir.Function
            given: Arguments = dict(zip(callee.root.parameters, arguments, strict=False))
            found += (each for value in returned(callee) for each in self._ranges(value, given))
        name, callee_syntax = self._flow.library_name(call), syntax.callee
        if name in ("min", "max") and len(arguments) == 2:
            return _combined(_least if name == "min" else _greatest, *arguments)
        if name == "max" and type(callee_syntax) is ir.Name and type(limits := callee_syntax.qualifier) is ir.Name:
            highest = [self._whole(call.beside(each)).high for each in limits.arguments or ()]
            return _exactly(int(highest[0]) if highest and highest[0] < math.inf else None, call)
        if not found and len(arguments) == 1 and self._flow.typing.name_of(callee_syntax, call.scope):
            found = arguments[0]
        return self._converted(found, call)

    def _converted(self, ranges: list[Range], to: Expression) -> list[Range]:
        highest = self._whole(to).high
        return [each if each.high <= highest else Range(each.low * (each.low <= highest), highest) for each in ranges]

    def _whole(self, expression: Expression) -> Range:
        of = self._flow.typing.type_of(*expression)
        size = size_of(of)
        if not of or not size or of.name in ("float", "double"):
            return ANY
        return Range(0, 2 ** (8 * size - (not of.name.startswith("unsigned"))) - 1)


def _exactly(number: int | None, origin: Expression) -> list[Range]:
    return [] if number is None or number < 0 else [Range(number, number, origin)]


def _merged(ranges: list[Range]) -> list[Range]:
    distinct = sorted({(*each[:2], each.is_capped): each for each in ranges}.values(), key=lambda each: -each.low)
    if len(distinct) <= _MOST_RANGES:
        return distinct
    rest = distinct[_MOST_RANGES - 1 :]
    return [*distinct[: _MOST_RANGES - 1], Range(rest[-1].low, max(each.high for each in rest))]


def _chosen(choice: ir.Conditional, then: list[Range], otherwise: list[Range]) -> list[Range]:
    """`a < b ? a : b` is a minimum."""
    test = choice.condition
    if type(test) is ir.Binary and test.operator in (*_LESS, *_GREATER):
        sides, arms = [test.left.text, test.right.text], [choice.then.text, choice.otherwise.text]
        if arms in (sides, sides[::-1]):
            return _combined(_least if (arms == sides) == (test.operator in _LESS) else _greatest, then, otherwise)
    return then + otherwise


def _combined(combine: Callable[[Range, Range], Range], left: Iterable[Range], right: Iterable[Range]) -> list[Range]:
    return [combine(one, other) for one, other in product(left, right)]


def _least(one: Range, other: Range) -> Range:
    tighter, looser = sorted((one, other), key=lambda each: each.high)
    is_capped = tighter.is_capped or (tighter.exact is not None and looser.high > tighter.high > looser.low)
    return Range(min(one.low, other.low), tighter.high, tighter.origin, is_capped)


def _greatest(one: Range, other: Range) -> Range:
    higher, origin = max(one, other, key=lambda each: each.high), max(one, other, key=lambda each: each.low).origin
    return Range(max(one.low, other.low), higher.high, higher.origin if higher.is_capped else origin, higher.is_capped)


def _growing(apply: Callable[[float, float], float]) -> Callable[[Range, Range], Range]:
    def combine(one: Range, other: Range) -> Range:
        high = apply(one.high, other.high) if max(one.high, other.high) < 2**64 else math.inf
        return Range(int(min(apply(one.low, other.low), 2**64)), high, max(one, other, key=lambda e: e.low).origin)

    return combine


def _difference(one: Range, other: Range) -> Range:
    return Range(int(max(one.low - other.high, 0)), max(one.high - other.low, 0), one.origin)


def _quotient(one: Range, other: Range) -> Range:
    high = one.high // max(other.low, 1) if one.high < math.inf else math.inf
    return Range(int(one.low // max(other.high, 1)), high, one.origin)


def _power(exponent: Range) -> Range:
    return Range(1 << min(exponent.low, 64), 1 << int(min(exponent.high, 64)))


_OPERATORS: dict[str, Callable[[Range, Range], Range]] = {
    "+": _growing(operator.add),
    "*": _growing(operator.mul),
    "-": _difference,
    "/": _quotient,
    "<<": lambda one, other: _growing(operator.mul)(one, _power(other))._replace(origin=one.origin),
    ">>": lambda one, other: _quotient(one, _power(other)),
    "%": lambda one, other: Range(0, min(one.high, max(other.high - 1, 0))),
}
