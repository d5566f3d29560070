"""What is known of a value: a constant and where it came from, and how it relates to the lanes of a wave."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from msgspec import Struct, structs

from wavescope.values.places import Place

NVIDIA_WIDTH = 32

Trail = tuple[Place, ...]  # where a constant is written, then each place that hands it on

MarkKind = (
    Literal["lane", "group", "count"]  # thread % width, thread / width, block size / width
    | Literal["per", "times"]  # anything else divided or multiplied by the width
    | Literal["step", "span", "tile-span", "completed"]  # part of a reduction; over a width; within a stated width
    | Literal["leader", "first", "bound", "not-leader", "not-first", "not-bound"]  # lane == c, thread < width, lane < x
    | Literal["rounds", "guessed-count"]  # a loop over size / 32 times another width; a literal that is block size / 32
    | Literal["population", "clamp"]  # the number of lanes in a mask; max(width, x)
    | Literal["lane-bit", "parameter"]  # 1u << lane; depends on the launcher's caller
)

_MOST_MARKS = 12
_LONGEST_TRAIL = 6


class Mark(NamedTuple):
    """A use of a width that a value rests on. The width is the hardware's, or else a fixed 32."""

    kind: MarkKind
    hardware: bool
    at: Place
    trail: Trail = ()
    implied: bool = False  # by the block's shape, not by arithmetic
    calls: Trail = ()  # the calls that led to a cross-lane step, outermost first


class Value(Struct, frozen=True, eq=False, gc=False):
    constant: int | None = None
    choices: tuple[int, ...] = ()  # what a loop counter runs through
    trail: Trail = ()
    hardware: bool = False  # a constant that follows the hardware's width
    not_constant: Place | None = None  # the `warpSize` that keeps it out of constant expressions
    bits: int = 0  # of its integer type; 0 if unknown
    unsigned: bool = False
    marks: tuple[Mark, ...] = ()
    role: Literal["", "thread", "block-size", "block-multiple", "width-test", "from-shared", "uniform"] = ""
    pure: bool = False  # exactly the lane or the group that its mark names
    lane_scale: int = 0  # n where the value is n * lane + something
    varies: bool = False  # with the thread's position in its wave, beyond 32 lanes
    block_axis: str = ""  # the component of blockIdx that it rests on
    unit: Mark | None = None  # the width that it was last multiplied by
    factor: "Value | None" = None  # and what that was multiplied with; for blockIdx, what it was multiplied by
    divisor: "Value | None" = None  # what it was last divided by
    offset: "Value | None" = None  # what a lane was last moved by, as in `lane ^ offset`
    ballot: Place | None = None  # the operation that made this lane mask
    target: object = None  # an array, a pointer, an object, a type or something to call

    def but(self, **changes: object) -> "Value":
        return structs.replace(self, **changes)

    def marked(self, *kinds: MarkKind) -> list[Mark]:
        return [mark for mark in self.marks if mark.kind in kinds] if self.marks else []

    def handed_on(self, place: Place) -> "Value":
        """The way of a 0 or a 1 is never reported."""
        if not self.trail or self.constant in (0, 1) or len(self.trail) >= _LONGEST_TRAIL:
            return self
        return structs.replace(self, trail=(*self.trail, place))

    def forgotten(self) -> "Value":
        """After an assignment that may or may not have happened."""
        if self is UNKNOWN:
            return self
        return structs.replace(self, constant=None, choices=(), trail=(), hardware=False, not_constant=None, pure=False)

    def as_constant(self) -> "Value":
        """Once a use of `warpSize` has been reported, or handed to a parameter, it is a number like any other."""
        return structs.replace(self, not_constant=None) if self.not_constant else self

    @property
    def numbers(self) -> tuple[int, ...]:
        return self.choices if self.constant is None else (self.constant,)


UNKNOWN = Value()


def merge_marks(first: tuple[Mark, ...], second: Iterable[Mark]) -> tuple[Mark, ...]:
    if not first:
        return tuple(second)
    return (*first, *(mark for mark in second if mark not in first))[:_MOST_MARKS] if second else first


def join(first: Value, second: Value) -> Value:
    """A value that may be either."""
    if first is second or (first.constant is not None and first.constant == second.constant):
        return first
    richer = second if (second.ballot or second.target or second.marks) and not first.target else first
    role = first.role if first.role == second.role or second.role != "from-shared" else second.role
    return richer.forgotten().but(
        marks=merge_marks(first.marks, second.marks), varies=first.varies or second.varies, role=role
    )


def width_mark(kind: MarkKind, width: Value, at: Place) -> Mark:
    return Mark(kind, width.hardware, at, width.trail)
