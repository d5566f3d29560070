"""Blocks, branches and loops."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING

from wavescope.syntax.conditions import calculate
from wavescope.values.arithmetic import negate
from wavescope.values.ir import NOTHING, Expr, Loop, mentions
from wavescope.values.objects import Scope
from wavescope.values.trace import Guards, Stride
from wavescope.values.value import UNKNOWN, Value, join, merge_marks, width_mark

if TYPE_CHECKING:
    from wavescope.values.evaluator import Evaluator

_Arm = tuple[Expr, Guards]

_SKIP: _Arm = NOTHING, ()
_STOPS = re.compile(r"\b(?:abort|exit|_Exit|terminate|throw|__trap|\w*(?i:assert|fatal|abort|check|error|fail)\w*)\b")
_GIVES_UP = re.compile(r"\breturn\s*(?:false|-?\s*\d+|\{\s*\}|[\w:]*(?i:unsup|not_?sup|invalid|null)\w*)?\s*;")
_MOST_ITERATIONS = 64
_COMPARISONS = ("<", "<=", ">", ">=", "!=")


def under(evaluator: "Evaluator", guards: Guards, expr: Expr, scope: Scope) -> Value:
    outer = evaluator.guards
    evaluator.guards = merge_marks(guards, outer)
    result = evaluator.evaluate(expr, scope)
    evaluator.guards = outer
    return result


def block(evaluator: "Evaluator", expr: Expr, scope: Scope) -> Value:
    evaluator.execute_all(expr.parts, scope.nested(evaluator.uncertainty))
    return UNKNOWN


def leave(evaluator: "Evaluator", expr: Expr, scope: Scope) -> Value:
    if expr.parts:
        value = evaluator.calls.returned(evaluator.evaluate(expr.parts[0], scope), expr, scope)
        evaluator.result = join(evaluator.result, value) if evaluator.result else value
    evaluator.left = True
    return UNKNOWN


def _perhaps(evaluator: "Evaluator", one: _Arm, other: _Arm, scope: Scope) -> tuple[bool, bool]:
    """Run each arm from the same state and join what they leave. Returns which of them end their path."""
    first = _attempt(evaluator, *one, scope)
    second = {} if other[0] is NOTHING else _attempt(evaluator, *other, scope)
    for holder, name in {**(first or {}), **(second or {})} if first or second else ():
        before = holder.names[name]
        values = [each.get((holder, name), before) for each in (first, second) if each is not None]
        evaluator.rebind(holder, name, join(values[0], values[-1]))
    return first is None, second is None


def _attempt(evaluator: "Evaluator", arm: Expr, guards: Guards, scope: Scope) -> dict[tuple[Scope, str], Value] | None:
    """Run an arm and take back its assignments. Returns them, or None if it ends its path."""
    outer_guards, outer_overwritten = evaluator.guards, evaluator.overwritten
    evaluator.guards, evaluator.overwritten = merge_marks(guards, outer_guards) if guards else outer_guards, {}
    evaluator.uncertainty += 1
    evaluator.execute(arm, scope)
    evaluator.uncertainty -= 1
    assigned = {}
    for (holder, name), earlier in evaluator.overwritten.items():
        assigned[holder, name], holder.names[name] = holder.names[name], earlier
    ended, evaluator.left = evaluator.left, False
    evaluator.guards, evaluator.overwritten = outer_guards, outer_overwritten
    return None if ended else assigned


def maybe(evaluator: "Evaluator", expr: Expr, scope: Scope) -> Value:
    """A `case`. What it assigns may hold afterwards, although it ends in a `break`."""
    statements = [each for each in expr.parts if each.kind != "leave"]
    _perhaps(evaluator, (Expr("block", expr.start, expr.end, "", statements), ()), _SKIP, scope)
    return UNKNOWN


def _only_breaks(arm: Expr) -> bool:
    last = arm.parts[0] if arm.kind == "block" and len(arm.parts) == 1 else arm
    return last.kind == "leave" and last.text == "break"


def branch(evaluator: "Evaluator", expr: Expr, scope: Scope) -> Value:
    assert expr.of
    evaluator.steering_loop = _only_breaks(expr.parts[0])
    condition = evaluator.evaluate(expr.of, scope)
    evaluator.steering_loop = False
    if expr.text == "constexpr":
        evaluator.require_constant(condition, expr.of, scope, "an `if constexpr`")
    if condition.constant is not None:
        arm = expr.parts[0 if condition.constant else 1]
        if condition.role != "width-test" or not _refuses(evaluator, condition, arm, scope):
            chosen_arm(evaluator, condition, arm, scope)
        return UNKNOWN
    otherwise = negate(condition.marks)
    if condition.pure:  # `if (lane)` is `if (lane != 0)`
        otherwise = evaluator.arithmetic.unary("!", condition).marks
    ended = _perhaps(evaluator, (expr.parts[0], condition.marks), (expr.parts[1], otherwise), scope)
    evaluator.left = all(ended)
    if any(ended):  # the rest of the function runs under the other arm's condition
        rest = otherwise if ended[0] else condition.marks
        evaluator.guards = merge_marks(
            tuple(mark for mark in rest if mark.kind in ("leader", "first", "bound")), evaluator.guards
        )
    return UNKNOWN


def chosen_arm(evaluator: "Evaluator", condition: Value, arm: Expr, scope: Scope) -> Value:
    """Code that makes 32-lane groups once it has found a wider wave knows of both widths."""
    widths, known = evaluator.trace.widths, len(evaluator.trace.widths)
    value = evaluator.evaluate(arm, scope)
    if condition.role == "width-test":
        evaluator.trace.splits_waves |= any(
            mark.kind in ("lane", "group") and not mark.hardware for mark in widths[known:]
        )
    return value


def _refuses(evaluator: "Evaluator", test: Value, arm: Expr, scope: Scope) -> bool:
    """Whether the arm that a test of the wave size selects gives up, as opposed to choosing another path."""
    written = evaluator.place(arm, scope).written
    stops = bool(_STOPS.search(written))
    if "<<<" in written or not (stops or _GIVES_UP.search(written)):
        return False
    evaluator.trace.failed_checks.append((test, test.trail[0], stops))
    return True


def loop(evaluator: "Evaluator", expr: Expr, scope: Scope) -> Value:
    """The body runs once, with its counter standing for all the values that it takes."""
    assert type(expr) is Loop
    start, condition, _, body = expr.parts
    scope = scope.nested(evaluator.uncertainty)
    evaluator.execute(start, scope)
    counters = {}
    for update in expr.updates:
        name = update.parts[0].text
        if name not in counters and (holder := scope.holder(name)):
            counters[name] = _counter(evaluator, holder.names[name], update, expr, scope)
    for name in expr.assigned:
        if holder := scope.holder(name):
            evaluator.rebind(holder, name, counters.get(name) or holder.names[name].forgotten())
    evaluator.steering_loop = True
    holds = evaluator.evaluate(condition, scope)
    evaluator.steering_loop = False
    if holds.constant != 0 or body.start < condition.start:
        _perhaps(evaluator, (body, holds.marks), _SKIP, scope)
    for name in counters:
        if holder := scope.holder(name):
            evaluator.forget(holder, name)
    return UNKNOWN


def _counter(evaluator: "Evaluator", first: Value, update: Expr, expr: Loop, scope: Scope) -> Value:
    name, operator, amount = update.parts[0].text, update.text, update.parts[1]
    if not operator and amount.kind == "binary" and amount.parts[0].text == name:  # `i = i / 2`
        operator, amount = amount.text, amount.parts[1]
    if not operator:
        return first.forgotten()
    step, place = evaluator.evaluate(amount, scope), evaluator.place(expr, scope)
    if operator == "+" and (first.marks or first.role == "thread"):
        evaluator.trace.strides.append(Stride(first, step, expr.accumulates, place))
    comparison, bound = _bound(evaluator, expr.parts[1], name, scope)
    shrinks = operator in (">>", "/")
    if shrinks:
        evaluator.arithmetic.note_threshold(bound, evaluator.place(expr.parts[1], scope))
    if shrinks and comparison in (">", ">=") and bound.hardware and bound.constant == evaluator.wave_size:
        left_out = bound.constant // (1 if comparison == ">" else 2)
        evaluator.trace.tree_floors.append((left_out, width_mark("span", bound, place)))
    if first.constant is None or step.constant is None:
        return first.forgotten().but(lane_scale=0)
    if bound.constant is None:
        if not shrinks:
            return Value(bits=first.bits, marks=tuple(bound.marked("count")))
        comparison, bound = ">", Value(0)
    numbers = _iterations(first.constant, comparison, bound.constant or 0, operator, step.constant)
    if numbers is None:
        return Value(bits=first.bits)
    decisive = first if shrinks or operator == "-" else bound
    return Value(
        choices=numbers,
        trail=decisive.handed_on(place).trail,
        hardware=decisive.hardware,
        bits=first.bits,
        marks=(*decisive.marked("count", "per"), *(() if shrinks else evaluator.trace.guessed_count(decisive))),
    )


@lru_cache(maxsize=1024)
def _iterations(first: int, comparison: str, bound: int, operator: str, step: int) -> tuple[int, ...] | None:
    """None if there are too many to list."""
    numbers: list[int] = []
    number: int | None = first
    while number is not None and calculate(comparison, number, bound):
        if len(numbers) == _MOST_ITERATIONS:
            return None
        numbers.append(number)
        number = calculate(operator, number, step)
    return tuple(numbers)


def _bound(evaluator: "Evaluator", condition: Expr, name: str, scope: Scope) -> tuple[str, Value]:
    """The comparison that ends a loop, as `name <comparison> bound`."""
    if condition.kind == "name":
        return "!=", Value(0)
    if condition.kind != "binary":
        return "", UNKNOWN
    left, right = condition.parts
    if condition.text == "&&":
        return _bound(evaluator, left if mentions(left, name) else right, name, scope)
    if condition.text in _COMPARISONS and left.kind == "name" and left.text == name:
        return condition.text, evaluator.evaluate(right, scope)
    if condition.text in _COMPARISONS and right.kind == "name" and right.text == name:
        return condition.text.translate(str.maketrans("<>", "><")), evaluator.evaluate(left, scope)
    return "", UNKNOWN
