"""Watches a run's operations: marks where a 32 or the hardware's width takes part, and notes what goes wrong."""

from typing import Any

import numpy as np
from numpy import ndarray

from wavescope.interp.arithmetic import COMPARISONS
from wavescope.interp.domain import Invocation
from wavescope.interp.state import State
from wavescope.interp.types import Type
from wavescope.interp.values import DATA, GUESS, OPAQUE, UNCERTAIN, Ref, Value, Vector
from wavescope.knowledge.lanes import lanes
from wavescope.lanes.marks import (
    FIXED,
    MASK,
    NVIDIA_WIDTH,
    ON_HOST,
    RUNTIME_WIDTH,
    SHIFTED_MASK,
    THREAD,
    WIDTH,
    WRITTEN_WIDTH,
    Kind,
    Mark,
    Marks,
)
from wavescope.lanes.records import Event, EventKind, Run
from wavescope.lanes.threads import Threads
from wavescope.lanes.widths import WrittenWidths
from wavescope.syntax import ir
from wavescope.syntax.ir import Syntax

FULL_32 = 0xFFFFFFFF
_NOT_31 = (-32, FULL_32 - 31, 2**64 - 32)
# What a constant on the right of an operator does to a thread's number, and to any other number.
_USES: dict[tuple[str, int], tuple[Kind, Kind | None]] = {
    **dict.fromkeys((("%", 32), ("&", 31)), ("lane", None)),
    **dict.fromkeys((("&", 32), ("&", 24), ("&", 28), ("&", 30), ("|", 31)), ("lane", None)),
    **dict.fromkeys((("/", 32), (">>", 5), *(("&", each) for each in _NOT_31)), ("group", "count")),
    **dict.fromkeys((("*", 32), ("<<", 5), ("*", 33)), ("times", "times")),
    **dict.fromkeys((("^", 16), ("+", 16), ("-", 16)), ("span", None)),
    **dict.fromkeys((("+", 32), ("-", 32), ("-", 31)), ("times", None)),
    **{(symbol, number): ("bound", "bound") for symbol in COMPARISONS for number in (31, 32)},
    **{(symbol, number): ("constant", "constant") for symbol in ("<", "<=") for number in (5, 16)},
}


class Recorder:
    watched_tags = WIDTH | MASK
    watched_numbers = frozenset(number for _, number in _USES)

    def __init__(self, run: Run, state: State, marks: Marks, widths: WrittenWidths, threads: Threads | None) -> None:
        self.run = run
        self.cut_tag = 0
        self.width_in_use = threads.width if threads else 0
        self._state = state
        self._marks = marks
        self._widths = widths
        self._threads = threads  # None on the host

    def mark(self, mark: Mark) -> int:
        tag = self._marks.tag(mark)
        self.run.seen |= tag
        return tag

    def marked(self, kind: Kind, at: Syntax, trail: tuple[Syntax, ...] = (), detail: str = "") -> int:
        return self.mark(Mark(kind, at, trail, tuple(self._state.calls[1:]), detail if self._threads else ON_HOST))

    def width(self, at: Syntax, tags: int = 0) -> int:
        self.run.seen |= WIDTH | tags
        return WIDTH | tags | self.mark(Mark("width", at))

    def event(
        self,
        kind: EventKind,
        at: Syntax,
        tags: int = 0,
        threads: Vector | None = None,
        detail: str = "",
        value: Value | None = None,
        facts: Any = None,
    ) -> None:
        """The first of its kind at a place is kept."""
        if (kind, at) not in self.run.events:
            thread = int(self._threads.rank[threads.argmax()]) if self._threads and threads is not None else None
            tags |= self._state.control_tags()
            self.run.events[kind, at] = Event(
                kind, at, tags, tuple(self._state.calls[1:]), thread, detail, value, facts
            )

    def _upper_half(self) -> Vector | None:
        """The running threads in lanes 32-63."""
        upper = self._threads.is_upper & self._state.mask if self._threads else None
        return upper if upper is not None and upper.any() else None

    def literal(self, at: Syntax, value: Value) -> Value:
        number = self._widths.meaning(at, value.data)
        return value if number is None else Value(value.type, number, self.width(at, WRITTEN_WIDTH), value.trail)

    def operation(self, at: Syntax, symbol: str, left: Value, right: Value) -> int:
        tags = left.tags | right.tags
        if tags & WIDTH:
            self.run.seen |= tags & (WIDTH | WRITTEN_WIDTH)
            self.run.bearing |= tags
        if symbol in COMPARISONS:
            self._compared(at, left, right)
        elif symbol == "+" and type(at) is ir.Assignment and left.tags & FIXED and right.tags & WIDTH:
            self._stride(at, left, right)
        elif symbol == "+" and tags & WIDTH and tags & THREAD:
            tags |= self._window(left, right) | self._window(right, left)
        if tags & MASK:
            tags = self._on_mask(at, symbol, left, right, tags)
        if symbol in ("<<", ">>") and right.tags & WIDTH and left.type.size <= 4:
            tags |= self._shift(at, right)
        if (
            type(left.data) is int
            and (type(right.data) is not int or right.tags & (UNCERTAIN | WIDTH) or left.data == 32)
            and symbol in "*&^+==!="
        ):
            left, right = right, left
        if type(right.data) is int and right.trail and not right.tags & (WIDTH | DATA | OPAQUE | GUESS):
            tags |= self._with_constant(at, symbol, left, right)
            if tags & WIDTH and (symbol, right.data) in (("%", 32), ("&", 31)) and self._is_lane(left):
                tags &= ~(WIDTH | RUNTIME_WIDTH)  # `__lane_id() % 32` is the same at both widths
        elif (left.tags ^ right.tags) & WIDTH and (right if left.tags & WIDTH else left).tags & FIXED:
            tags |= self.marked("meeting", at, detail=symbol)
        return tags

    def _compared(self, at: Syntax, left: Value, right: Value) -> None:
        varying, limit = (left, right) if type(left.data) is ndarray else (right, left)
        if type(limit.data) is ndarray or type(varying.data) is not ndarray or not self._threads:
            return
        if varying.tags & DATA:
            self.run.data_limits[limit.data] = None
        elif varying.tags & WIDTH and limit.tags & GUESS:
            self.run.sizes.add(limit.data)
            self.run.lane_limits[at] = self.run.lane_limits.get(at, True) and self._is_lane(varying)

    def _stride(self, at: Syntax, position: Value, step: Value) -> None:
        """32 lanes that hold consecutive positions, which the next 32 do not continue, and a step of 64."""
        if (
            self._threads and step.data == 2 * NVIDIA_WIDTH and type(position.data) is ndarray
            if type(step.data) is int
            else False
        ):
            first, second = position.data[self._state.first // 64 * 64 :][:64].astype(np.int64).reshape(2, -1)
            if (np.diff(first) == 1).all() and second[0] != first[-1] + 1 and self._marks.of(position.tags, "lane"):
                self.event("stride", at, position.tags | step.tags, self._state.mask)

    def _window(self, base: Value, offset: Value) -> int:
        """A wave's lanes on top of a counter that moves by 32, so that rounds overlap if there are 64."""
        steps = self._marks.of(base.tags, "step") if type(base.data) is int else []
        return self.marked("times", steps[0].at, steps[0].trail) if steps and self._is_lane(offset) else 0

    def _is_lane(self, value: Value) -> bool:
        return self._threads is not None and np.array_equal(value.data, self._threads.lane)

    def _with_constant(self, at: Syntax, symbol: str, other: Value, constant: Value) -> int:
        on_threads, on_others = _USES.get((symbol, constant.data), (None, None))
        kind = on_threads if other.tags & THREAD and not other.tags & DATA else on_others
        if not kind and (symbol, constant.data, type(at)) == ("+", NVIDIA_WIDTH, ir.Assignment) and self._threads:
            kind = "step"
        if (
            kind
            and other.tags & DATA
            and kind != "times"
            and not other.tags & WIDTH
            and not self._marks.of(other.tags, "ballot")
        ):
            return 0
        if kind == "bound" and other.tags & WIDTH and not other.tags & (THREAD | GUESS):
            kind = "test"
        is_count = (
            symbol in ("==", "!=")
            and constant.data == NVIDIA_WIDTH
            and other.tags & DATA
            and not other.tags & SHIFTED_MASK
        )
        if is_count and self._marks.of(other.tags, "ballot") and self._marks.of(other.tags, "crossing"):
            self.event("mask-compared", at, other.tags, value=constant)
        if kind in ("lane", "group"):
            self.run.bearing |= constant.tags
        if kind:
            return self.marked(kind, at, constant.trail) | (FIXED if kind in ("lane", "group") else 0)
        is_count = (
            other.tags & WIDTH
            and other.tags & THREAD
            and constant.data > 1
            and (symbol in COMPARISONS or symbol == "+")
        )
        return self.marked("constant", at, constant.trail) if is_count else 0

    def _shift(self, at: Syntax, count: Value) -> int:
        if type(count.data) is ndarray and self._threads and self._threads.width > NVIDIA_WIDTH:
            outside = self._state.mask & ((count.data >= NVIDIA_WIDTH) | (count.data < 0))
            if outside.any():
                self.event("shift", at, count.tags, outside, facts=int(count.data[outside.argmax()]))
                return self.marked("shift", at)
        return 0

    def _on_mask(self, at: Syntax, symbol: str, left: Value, right: Value, tags: int) -> int:
        if symbol == ">>" and left.tags & MASK and left.type.size == 8 and np.any(right.data >= NVIDIA_WIDTH):
            self.run.halved |= left.tags
            return tags | SHIFTED_MASK
        if symbol in ("==", "!=") and not tags & SHIFTED_MASK:
            constant = next((each for each in (left, right) if each.constant == FULL_32), None)
            if constant and self._marks.of(tags, "crossing"):
                self.event("mask-compared", at, tags, value=constant)
        if (left if left.tags & MASK else right).type.size == 4:
            self.run.mask_readers[at] = self.run.mask_readers.get(at, 0) | tags
        return tags & ~MASK if symbol in COMPARISONS or symbol in ("popc", "ffs", "clz", "ctz") else tags

    def bit_function(self, call: Invocation, value: Value) -> None:
        if call.name == "__ffs" and value.tags & MASK and value.type.size == 8:
            self.event("ambiguous", call.at, value.tags)

    def conversion(self, value: Value, to: Type, at: Syntax | None) -> int:
        if not value.tags & MASK:
            return value.tags
        if to.kind != "int":
            return value.tags & ~MASK
        at = at or self._state.statement
        if (
            value.type.size < 8
            or value.tags & SHIFTED_MASK
            or not at
            or not self._threads
            or self._threads.width <= NVIDIA_WIDTH
        ):
            return value.tags
        name = at.callee.name if type(at) is ir.Call and type(at.callee) is ir.Name else ""
        tag = self.marked("narrowed", at, value.trail[:1], name if name in lanes().bit_functions else "")
        self.event("narrowed", at, value.tags | tag, self._upper_half(), name, value, tag)
        return value.tags | tag

    def subscript(self, at: Syntax, array: Ref, index: Value) -> None:
        if index.tags & WIDTH and array.type.length and not array.type.tags & UNCERTAIN and not index.tags & DATA:
            outside = self._state.mask & (index.data >= array.type.length)
            if outside.any() and type(at) is ir.Index:
                self.event(
                    "overrun",
                    at,
                    index.tags,
                    outside,
                    at.base.text.partition("[")[0],
                    next(iter(array.type.arguments), None),
                )

    def constant_needed(self, at: Syntax, value: Value, what: str) -> None:
        if value.tags & RUNTIME_WIDTH:
            self.event("not-constant", at, value.tags, detail=what, value=value)

    def library_type(self, of: Type) -> None:
        if of.name in lanes().transposing_classes:
            self.run.library_types.append(of)

    def escape(self, tags: int) -> None:
        if tags & ~self.run.escaped and self._upper_half() is not None:
            self.run.escaped |= tags | self._state.control_tags()

    def stop(self, at: Syntax, condition: Value | None) -> None:
        state = self._state
        if state.undo is not None:
            return
        guard = state.guards[-1] if state.guards else None
        tags = condition.tags if condition else guard.tags if guard else 0
        if tags & WIDTH and not tags & (UNCERTAIN | THREAD):
            self.event("stop", at if condition or not guard else guard.at, tags)
        elif tags & GUESS and not tags & (DATA | OPAQUE):
            self.run.is_unfit = True
            if condition and not self._threads and type(condition.data) is ndarray:
                passing, count = state.split(condition.data)
                if count:  # the launcher's other threads have sizes that it refuses
                    state.wait(state.exits[0], state.mask ^ passing, state.count - count)
                    state.run_only(passing, count)

    def branch(self, at: Syntax, condition: Value, has_left: bool) -> None:
        if not condition.tags & THREAD:
            self.run.steering |= condition.tags
        if (
            has_left
            and condition.tags & WIDTH
            and not condition.tags & (UNCERTAIN | THREAD)
            and self._state.undo is None
        ):
            self.event("gives-up", at, condition.tags)
