"""Remembers the calls that left nothing in the trace, so that a repeat with like arguments need not be followed.

A table of tile sizes or a number conversion may be called hundreds of times from one dispatch.
"""

from collections.abc import Callable, Sequence
from operator import attrgetter

from wavescope.values.objects import Instance, Pointer, Type
from wavescope.values.places import Place
from wavescope.values.trace import Trace
from wavescope.values.value import Value

_TRAITS = attrgetter(
    "constant", "choices", "hardware", "bits", "unsigned", "marks", "role", "pure", "lane_scale", "varies", "block_axis"
)


class Repeats:
    def __init__(self, trace: Trace) -> None:
        self._trace = trace
        self._results: dict[tuple[object, ...], Value] = {}
        self.cut_short = 0  # calls that a bound kept from being followed; their callers might have left something

    def call(self, context: tuple[object, ...], arguments: Sequence[Value], follow: Callable[[], Value]) -> Value:
        """`context` is all else that the callee's evaluation rests on."""
        if not all(map(_is_comparable, arguments)):
            return follow()
        key = *context, *map(_likeness, arguments)
        if known := self._results.get(key):
            return _copy(known)
        before, result = self._trace.size() + self.cut_short, follow()
        origins = {each.trail[0] for each in arguments if each.trail}
        if self._trace.size() + self.cut_short == before and all(
            _stands_alone(each, origins) for each in _parts(result)
        ):
            self._results[key] = _copy(result)
        return result


def _is_comparable(argument: Value) -> bool:
    """False for what a callee can change or call, and for a value that is tied to others."""
    target = argument.target
    is_inert = (
        target is None or type(target) is Type or (type(target) is Pointer and not (target.array or target.variable))
    )
    return is_inert and not (
        argument.unit or argument.factor or argument.offset or argument.ballot or argument.not_constant
    )


def _likeness(argument: Value) -> tuple[object, ...]:
    """All of a value but where it was written."""
    target, divisor = argument.target, argument.divisor
    referent = (target.element,) if type(target) is Pointer else target
    return _TRAITS(argument), not argument.trail, divisor and divisor.constant, referent


def _parts(result: Value) -> Sequence[Value]:
    return list(result.target.fields.values()) if type(result.target) is Instance else [result]


def _stands_alone(result: Value, origins: set[Place]) -> bool:
    """Whether it points to no place of this one call."""
    return _is_comparable(result) and not result.divisor and origins.isdisjoint(result.trail[:1])


def _copy(result: Value) -> Value:
    instance = result.target
    return result.but(target=Instance(instance.type, dict(instance.fields))) if type(instance) is Instance else result
