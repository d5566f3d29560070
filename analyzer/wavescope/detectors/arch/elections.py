"""Whether the conditions around a place let only one lane of a wave come there."""

import math
from collections.abc import Iterable

from wavescope.detectors.reading import Build
from wavescope.knowledge.toolkit import is_among, ptx_has
from wavescope.program.control import conditions
from wavescope.program.flow import Expression, without_casts
from wavescope.syntax import ir

EVERY_LANE = 1
_DEEPEST = 12
_NEGATED = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}


class Elections:
    """Answers are periods: lanes that are this far apart get the same number, or are chosen together."""

    def __init__(self, build: Build) -> None:
        self._build, self._flow, self._bounds = build, build.flow, build.bounds

    def period(self, place: Expression, depth: int = 0) -> float:
        """Of the lanes that come to a place, by its own function, its callers and its kernels' launches."""
        own = max((self._chosen(*each, 0) for each in conditions(place)), default=EVERY_LANE)
        node = place.scope.node
        if node is None or own == math.inf or depth > _DEEPEST:
            return own
        if node.kind == "kernel":
            return math.inf if self._blocks_fit(place, own) else own
        calls = (each for each in self._flow.calls_of(node, place.scope.view) if each.scope.node is not node)
        return max(own, _least(self.period(each, depth + 1) for each in calls))

    def _blocks_fit(self, place: Expression, threads: float) -> bool:
        """Whether every launch of the kernel has a one-dimensional block of at most so many threads."""
        assert place.scope.node
        launches = self._build.launches(place.scope.node)
        blocks = [at.beside(each) for launch, at in launches for each in launch.configuration[1:2]]
        rows = (part for each in blocks for part in self._flow.ingredients(each))
        parts = (getattr(each.syntax, "items", None) or getattr(each.syntax, "arguments", None) or () for each in rows)
        is_flat = all(other.text == "1" for each in parts for other in each[1:])
        return (
            bool(blocks) and is_flat and all(r.high <= threads for each in blocks for r in self._bounds.along_x(each))
        )

    def _chosen(self, test: Expression, holds: bool, depth: int) -> float:
        def chosen(part: ir.Syntax, truth: bool = holds) -> float:
            return self._chosen(test.beside(part), truth, depth + 1)

        if depth > _DEEPEST:
            return EVERY_LANE
        test = test.beside(without_casts(test.syntax))
        match syntax := test.syntax:
            case ir.Unary(operator="!"):
                return chosen(syntax.operand, not holds)
            case ir.Logical():
                return (max if holds == (syntax.operator == "&&") else min)(chosen(syntax.left), chosen(syntax.right))
            case ir.Binary() if syntax.operator in _NEGATED:
                return self._compared(syntax.operator if holds else _NEGATED[syntax.operator], syntax, test)
            case ir.Call() if holds and is_among(self._flow.library_name(test), "elections"):
                return math.inf
        flags = _least(self._chosen(each, holds, depth + 1) for each in self._flow.definitions(test))
        return flags if holds else max(flags, self.numbering(test))

    def _compared(self, operator: str, comparison: ir.Binary, test: Expression) -> float:
        left, right = test.beside(comparison.left), test.beside(comparison.right)
        if operator == "==":
            one, other = sorted((self.numbering(left), self.numbering(right)))
            return other if one == EVERY_LANE else EVERY_LANE
        is_first = (operator, self._bounds.constant(right)) in (("<", 1), ("<=", 0))
        return self.numbering(left) if is_first else EVERY_LANE

    def numbering(self, value: Expression, depth: int = 0) -> float:
        """Of a number that is worked out from the thread's index."""

        def numbering(part: ir.Syntax) -> float:
            return self.numbering(value.beside(part), depth + 1)

        if depth > _DEEPEST:
            return EVERY_LANE
        value = value.beside(without_casts(value.syntax))
        match syntax := value.syntax:
            case ir.Member(object=ir.Name(name="threadIdx")):
                return math.inf if syntax.name == "x" else EVERY_LANE
            case ir.Assignment():
                return math.inf if syntax.operator in ("+", "-") else EVERY_LANE  # a step keeps the lanes apart
            case ir.Binary(operator="+" | "-" | "|" | "*"):
                return max(numbering(syntax.left), numbering(syntax.right))
            case ir.Binary(operator="%" | "&"):
                limit = self._bounds.constant(value.beside(syntax.right))
                return min(numbering(syntax.left), math.inf if limit is None else limit + (syntax.operator == "&"))
            case ir.Name() | ir.Member() | ir.Call():
                if is_among(self._flow.library_name(value), "lane_numbers") or self._is_read_by_asm(value):
                    return math.inf
                values = self._flow.definitions(value)
                is_set = any(type(each.syntax) is not ir.Assignment for each in values)
                return _least(self.numbering(each, depth + 1) for each in values if is_set)
        return EVERY_LANE

    def _is_read_by_asm(self, value: Expression) -> bool:
        variable = value.scope.locals.get(value.syntax)
        users = (each.parent for each in self._flow.references(variable)) if variable else ()
        return any(type(each) is ir.Asm and ptx_has(each.template, "lane_numbers") for each in users)


def _least(periods: Iterable[float]) -> float:
    return min(periods, default=EVERY_LANE)
