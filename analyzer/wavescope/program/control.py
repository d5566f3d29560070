"""The conditions under which a part of a function runs."""

from collections.abc import Iterator
from typing import NamedTuple

from wavescope.program.flow import Expression, without_casts
from wavescope.syntax import ir
from wavescope.syntax.conditions import parse_integer


class Condition(NamedTuple):
    test: Expression
    holds: bool


def conditions(place: Expression) -> Iterator[Condition]:
    """Those of the branches around it, and those of the earlier `if`s that leave its block."""
    inner = place.syntax
    for outer in place.scope.ancestors(inner):
        if isinstance(outer, ir.Conditional) and inner is not outer.condition:
            yield Condition(place.beside(outer.condition), inner is outer.then)
        elif type(outer) is ir.Logical and inner is outer.right:
            yield Condition(place.beside(outer.left), outer.operator == "&&")
        elif type(outer) is ir.Block:
            for earlier in outer.body[: list(outer.body).index(inner)]:
                if type(earlier) is ir.If and leaves(earlier.then) != leaves(earlier.otherwise):
                    yield Condition(place.beside(earlier.condition), leaves(earlier.otherwise))
        inner = outer


def leaves(statement: ir.Syntax) -> bool:
    """Whether it ends in a jump."""
    while type(statement) is ir.Block and statement.body:
        statement = statement.body[-1]
    return type(statement) is ir.Jump


def loops_around(place: Expression) -> list[ir.Loop | ir.RangeLoop]:
    """Innermost first, without the `do ... while (0)` of macros."""
    loops = (each for each in place.scope.ancestors(place.syntax) if isinstance(each, ir.Loop | ir.RangeLoop))
    return [each for each in loops if not runs_once(each)]


def runs_once(loop: ir.Syntax) -> bool:
    return type(loop) is ir.Loop and not loop.tests_first and literal_truth(loop.condition) is False


def literal_truth(syntax: ir.Syntax | None) -> bool | None:
    """Of a condition that is made of literals, such as `0 && "message"`."""
    match without_casts(syntax or ir.NOTHING):
        case ir.String():
            return True
        case ir.Literal(text=text):
            number = parse_integer(text)
            return {"true": True, "false": False}.get(text) if number is None else bool(number)
        case ir.Unary(operator="!", operand=operand):
            truth = literal_truth(operand)
            return None if truth is None else not truth
        case ir.Logical(operator=operator, left=left, right=right):
            sides, deciding = {literal_truth(left), literal_truth(right)}, operator == "||"
            return deciding if deciding in sides else None if None in sides else not deciding
        case ir.Call(callee=ir.Name(name="__builtin_expect"), arguments=[first, _]):
            return literal_truth(first)
    return None


def is_discarded(value: Expression) -> bool:
    """Whether it is a statement of its own."""
    place = value.with_casts()
    match parent := place.parent:
        case ir.If() | ir.Loop():
            return parent.condition is not place.syntax
    return isinstance(parent, ir.Block | ir.Case | ir.Label | ir.RangeLoop)


def are_exclusive(earlier: ir.Syntax, later: Expression) -> bool:
    """Whether they stand in the two arms of one branch, or the earlier one in an arm that leaves."""
    inner = earlier
    for outer in later.scope.ancestors(earlier):
        is_arm = isinstance(outer, ir.Conditional) and inner is not outer.condition
        if is_arm and not later.is_within(inner) and (later.is_within(outer) or leaves(inner)):
            return True
        inner = outer
    return False
