"""Moves values between the lanes of a wave, as the intrinsics do."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy import ndarray

from wavescope.interp.arithmetic import cast
from wavescope.interp.domain import Invocation
from wavescope.interp.memory import Memory
from wavescope.interp.state import State
from wavescope.interp.types import INT, LONG, ULONG
from wavescope.interp.values import DATA, GUESS, NONE, OPAQUE, UNCERTAIN, Ref, Value, Vector, all_tags
from wavescope.knowledge.lanes import Intrinsic
from wavescope.lanes.buffers import spread
from wavescope.lanes.marks import FIXED, MASK, NVIDIA_WIDTH, OWN_DATA, THREAD, WIDE, WIDTH
from wavescope.lanes.recorder import FULL_32, Recorder
from wavescope.lanes.records import Step
from wavescope.lanes.threads import Threads
from wavescope.syntax import ir
from wavescope.syntax.ir import Syntax

_BY_CHANCE = GUESS | DATA | OPAQUE
_FULL_64 = 2**64 - 1
_REDUCTIONS: dict[str, Any] = {
    "add": np.add,
    "min": np.minimum,
    "max": np.maximum,
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
}


def gathered(value: Value, sources: Vector, valid: Vector | None) -> Value:
    """Each thread gets the value of another. From a thread that is not running it gets zero, as on AMD GPUs."""
    data = value.data
    if type(data) is dict:
        return Value(value.type, {at: gathered(part, sources, valid) for at, part in data.items()}, value.tags)
    if not value.type.dtype or (type(data) is not ndarray and valid is None):
        return value
    moved = spread(data, len(sources), value.type)[sources]
    return Value(value.type, moved if valid is None else moved * valid, value.tags)


def _scalars(value: Value) -> list[Any]:
    return (
        [each for part in value.data.values() for each in _scalars(part)] if type(value.data) is dict else [value.data]
    )


def _is_zero(data: Any, among: Vector) -> bool:
    return not data[among].any() if type(data) is ndarray else data == 0


class Waves:
    def __init__(self, state: State, memory: Memory, recorder: Recorder, threads: Threads, is_contrary: bool) -> None:
        self._state = state
        self._memory = memory
        self._recorder, self._run = recorder, recorder.run
        self._threads = threads
        self._is_contrary = is_contrary
        self._is_wide = threads.width > NVIDIA_WIDTH

    def note(self, name: str, operation: str, at: Syntax, mask: Value | None = None) -> None:
        if at not in self._run.steps:
            self._run.steps[at] = Step(name, operation, at, tuple(self._state.calls[1:]), mask)

    def intrinsic(self, intrinsic: Intrinsic, call: Invocation) -> Value:
        memory, operation = self._memory, intrinsic.operation
        given = dict(zip(intrinsic.parameters, map(memory.value, call.arguments), strict=False))
        if intrinsic.width_in_template and call.template:
            given["width"] = call.template[0]
        mask = given.get("mask")
        self.note(call.name, operation, call.at, mask if mask and mask.type.kind == "int" else None)
        members = self._members(mask, call)
        if operation == "barrier":
            return NONE
        if operation == "lanes":
            return self._lane_mask(intrinsic.combines, call)
        value = given.get("value", NONE)
        if operation in ("index", "up", "down", "xor", "first"):
            if (
                not mask
                and "width" in given
                and value.constant in (FULL_32, _FULL_64, -1)
                and type(call.arguments[0]) is Value
                and call.name[0] == "_"
            ):
                self._recorder.event("mask-as-value", call.at, detail=call.name, value=value)
            return self.shuffle(operation, value, given.get("source", Value(INT, 0)), given.get("width"), call)
        number = memory.number(value)
        may_differ = operation != "reduce" and self._may_differ_by_group(number, call)
        if may_differ or (number.tags & DATA and operation != "reduce"):
            self._run.votes.add(call.at)
        if may_differ and self._is_contrary and operation != "match":
            number = self._contradicted(number, operation, intrinsic.combines)
        result = self.collective(operation, intrinsic.combines, number, members, self._threads.width)
        return result.tagged(self._spanning(call, operation, result))

    def _may_differ_by_group(self, predicate: Value, call: Invocation) -> bool:
        """It rests on each group's own data, or is a variable that code behind a test of such data could have set."""
        if predicate.tags:
            return bool(predicate.tags & OWN_DATA)
        return type(call.arguments[-1]) is Ref and any(tags & OWN_DATA for _, tags in self._run.missed.values())

    def _contradicted(self, predicate: Value, operation: str, combines: str) -> Value:
        """As if every second group had the data that sways the vote most."""
        holds = predicate.data != 0
        is_second = self._threads.index // NVIDIA_WIDTH % 2 == 1
        contrary = np.logical_not(holds) if operation == "ballot" else combines == "any"
        return Value(INT, np.where(is_second, contrary, holds).astype(np.int32), predicate.tags)

    def _spanning(self, call: Invocation, operation: str, result: Value) -> int:
        """The tags of what an operation over the whole wave gives."""
        tags = MASK | self._recorder.marked("ballot", call.at) if result.type is ULONG and operation != "reduce" else 0
        if self._is_wide:
            groups = self._state.mask.reshape(-1, 2, NVIDIA_WIDTH).any(2)
            if groups[:, 1].any() if tags else groups.all(1).any():
                self._run.exercised.add(call.at)
            elif not self._doubt(call, operation, result):
                return tags
            tags |= self._recorder.marked("crossing", call.at, detail=f"{operation} {call.name}")
        return tags

    def _doubt(self, call: Invocation, operation: str, value: Value) -> bool:
        """Whether it is only the stand-ins and the data that keep lanes 32-63 from this step."""
        state, threads = self._state, self._threads
        possible = threads.exists & threads.is_upper
        for guard in state.guards:
            is_conjunction = type(getattr(guard.at, "condition", guard.at)) is ir.Logical and guard.tags & THREAD
            if guard.holds is not None and (
                not guard.tags & _BY_CHANCE or (is_conjunction and not guard.holds[threads.rank >= NVIDIA_WIDTH].any())
            ):
                possible = possible & guard.holds
        for waiting in state.exits:
            if waiting.mask is not None and not waiting.tags & _BY_CHANCE:
                possible = possible & ~waiting.mask
        is_doubtful = (
            bool(possible.any()) and not (possible & state.mask).any() and bool(state.control_tags() & _BY_CHANCE)
        )
        if is_doubtful:
            self._recorder.event("unexercised", call.at, all_tags(value), detail=f"{operation} {call.name}")
        return is_doubtful

    def _members(self, mask: Value | None, call: Invocation) -> Vector:
        """For each thread, the running lanes that its mask names. A 32-bit mask is taken as mended."""
        threads, state = self._threads, self._state
        running = threads.ballot(state.mask)
        if not mask or mask.type.kind != "int":
            return running
        self._run.as_masks |= mask.tags
        named = spread(cast(mask.data, ULONG), state.size, ULONG)
        if mask.type.size < 8:
            if mask.tags & (MASK | UNCERTAIN) or mask.constant in (FULL_32, -1):
                return running
            return running & (named & np.uint64(FULL_32)) << (threads.lane & NVIDIA_WIDTH).astype(np.uint64)
        if not self._is_wide and call.name != "__syncwarp":
            named = named & np.uint64(FULL_32)
        if mask.constant == FULL_32 and (upper := threads.is_upper & state.mask).any():
            self._recorder.event("half-mask", call.at, threads=upper, detail=call.name, value=mask)
            return running
        absent = named & ~running
        if not mask.tags & UNCERTAIN and state.undo is None and (wrong := state.mask & (absent != 0)).any():
            groups = state.mask.reshape(-1, NVIDIA_WIDTH)
            is_by_groups = bool((groups.any(1) == groups.all(1)).all())
            if is_by_groups or not state.control_tags() & UNCERTAIN:
                lanes = int(running[wrong.argmax()]).bit_count()
                self._recorder.event("absent-lanes", call.at, threads=wrong, detail=call.name, value=mask, facts=lanes)
        return running & named

    def _lane_mask(self, which: str, call: Invocation) -> Value:
        bit = self._threads.bit
        if not which:
            result = Value(ULONG, self._threads.ballot(self._state.mask), THREAD | self._state.control_tags() & ~MASK)
            if result.tags & DATA:
                self._run.votes.add(call.at)
            return result.tagged(self._spanning(call, "lanes", result))
        below = bit - np.uint64(1)
        above = ~(below | bit) & np.uint64((1 << self._threads.width) - 1)
        tags = THREAD | MASK | self._recorder.width(call.at) | self._recorder.marked("ballot", call.at)
        return Value(ULONG, {"lt": below, "eq": bit, "gt": above}[which], tags)

    def collective(self, operation: str, combines: str, value: Value, members: Vector, width: int) -> Value:
        """A ballot, match, vote or reduction among the lanes that each thread's `members` name."""
        threads, state, tags = self._threads, self._state, (value.tags | THREAD) & ~MASK
        data = spread(value.data, state.size, value.type)
        if operation == "match":
            waves = data.reshape(-1, threads.width)
            peers = np.packbits(waves[:, :, None] == waves[:, None, :], axis=2, bitorder="little")
            same = peers.view(f"u{threads.width // 8}").ravel().astype(np.uint64) & members
            return Value(ULONG, np.where(same == members, same, 0) if combines == "all" else same, tags)
        if operation == "reduce":
            waves = np.repeat(data.reshape(-1, threads.width), threads.width, axis=0)
            named = (members[:, None] >> np.arange(threads.width, dtype=np.uint64) & np.uint64(1)).astype(bool)
            if combines in ("add", "xor") or data.dtype.kind == "f":
                return Value(
                    value.type,
                    cast(
                        _REDUCTIONS["xor" if combines == "xor" and data.dtype.kind != "f" else "add"].reduce(
                            waves * named, axis=1
                        ),
                        value.type,
                    ),
                    tags,
                )
            return Value(value.type, _REDUCTIONS[combines].reduce(np.where(named, waves, data[:, None]), axis=1), tags)
        votes = threads.ballot((data != 0) & state.mask) & members
        if operation == "ballot":
            return Value(ULONG, votes, tags)
        return Value(INT, (votes != 0 if combines == "any" else votes == members).astype(np.int32), tags)

    def shuffle(self, operation: str, value: Value, source: Value, width: Value | None, call: Invocation) -> Value:
        memory, threads, state, recorder = self._memory, self._threads, self._state, self._recorder
        source, width = memory.number(source), width and memory.number(width)
        if width and width.tags & WIDTH and type(width.data) is int and width.data == threads.width:
            width = None  # as if it were left out
        span = threads.width if width is None else self._span(width)
        tags = THREAD | source.tags & ~MASK | (width.tags if width else 0)
        self._run.bearing |= tags
        if self._run.only_zeros.get(call.at, True) and (upper := threads.is_upper & state.mask).any():
            is_zero = all(_is_zero(each, upper) for each in _scalars(value))
            self._run.only_zeros[call.at] = is_zero and not value.tags & OPAQUE
        if source.tags & GUESS and not source.tags & (THREAD | DATA | WIDTH) and np.any(source.data >= NVIDIA_WIDTH):
            self._run.is_unfit = True
        if type(source.data) is int and not source.tags & WIDTH and source.data == (31 if operation == "index" else 16):
            tags |= recorder.marked(
                "bound" if operation == "index" else "span", call.at, source.trail or self._loop_trail()
            )
        if width and width.constant == NVIDIA_WIDTH and not width.tags & WIDTH:
            tags |= recorder.marked("tile", call.at, width.trail)
        if operation in ("index", "first") and not any(type(each) is ndarray for each in _scalars(value)):
            return value
        if (
            operation == "index"
            and span > NVIDIA_WIDTH
            and not source.tags & (WIDTH | OPAQUE)
            and (source.tags & FIXED or np.all(source.data < NVIDIA_WIDTH))
        ):
            if (threads.is_upper & state.mask).any():
                self._run.exercised.add(call.at)
            else:
                self._doubt(call, operation, value)
        sources = self._sources(operation, source, span)
        result = self._read(value, sources)
        if span > NVIDIA_WIDTH and (state.mask & (threads.group[sources] != threads.group)).any():
            if source.tags & WIDTH or (type(source.data) is int and source.data >= NVIDIA_WIDTH):
                tags |= WIDE if operation != "index" else 0
            else:
                tags |= self._crossing(operation, value, source, sources, result, call)
        elif (
            span > NVIDIA_WIDTH
            and operation == "index"
            and np.any(source.data >= NVIDIA_WIDTH)
            and not source.tags & THREAD
        ):
            tags |= WIDE
        return result.tagged(tags)

    def _loop_trail(self) -> tuple[Syntax, ...]:
        return tuple(guard.at for guard in self._state.guards[-1:])

    def _span(self, width: Value) -> int:
        span = int(width.data[self._state.first] if type(width.data) is ndarray else width.data)
        if (
            span < 1
            or span & span - 1
            or span > self._threads.width
            or (width.tags & UNCERTAIN and span > NVIDIA_WIDTH and not width.tags & WIDTH)
        ):
            self._run.is_unfit |= bool(width.tags & UNCERTAIN)
            return NVIDIA_WIDTH if width.tags & UNCERTAIN else self._threads.width
        return span

    def _sources(self, operation: str, source: Value, span: int) -> Vector:
        index = self._threads.index
        if operation == "first":
            return index // span * span + np.repeat(self._state.mask.reshape(-1, span).argmax(1), span)
        lane, given = index & span - 1, cast(source.data, LONG)
        if operation == "index":
            return index - lane + (given & span - 1)
        if operation == "xor":  # a lane of an earlier segment may be read, but none of a later one
            wave_lane = index & max(span, NVIDIA_WIDTH if span <= NVIDIA_WIDTH else span) - 1
            partner = wave_lane ^ given
            return np.where((partner < wave_lane - lane + span) & (partner >= 0), index - wave_lane + partner, index)
        moved = lane + given if operation == "down" else lane - given
        return np.where((moved >= 0) & (moved < span), index - lane + moved, index)

    def _read(self, value: Value, sources: Vector) -> Value:
        state = self._state
        valid = None if state.count == state.size else state.mask[sources]
        return gathered(value, sources, None if valid is None or (valid | ~state.mask).all() else valid)

    def _crossing(
        self, operation: str, value: Value, source: Value, sources: Vector, result: Value, call: Invocation
    ) -> int:
        """Both groups may hold the same values, and then it does no harm."""
        in_group = self._read(value, self._sources(operation, source, NVIDIA_WIDTH))
        differs = np.zeros(self._state.size, bool)
        for wide, narrow in zip(_scalars(result), _scalars(in_group), strict=False):
            if type(wide) is ndarray:
                differs |= (wide != narrow) & (wide == wide)
        differs &= self._state.mask
        if not differs.any():
            if all_tags(value) & OWN_DATA and operation == "index":
                self._run.votes.add(call.at)
            return 0
        tag = self._recorder.marked("crossing", call.at, detail=f"{operation} {call.name}")
        if operation in ("index", "first") and not source.tags & OPAQUE:
            if (upper := differs & self._threads.is_upper).any():  # they show a lane number of 32 at fault best
                differs = upper
            lane = int(self._threads.lane[sources[differs.argmax()]])
            self._recorder.event(
                "broadcast", call.at, all_tags(value) | source.tags, differs, call.name, source, (tag, lane)
            )
        return tag

    def scan(self, value: Value, starts: Vector, span: int, combine: Callable[[Value, Value], Value]) -> Value:
        """Inclusive, over the running threads of segments that begin at `starts`."""
        index, state = self._threads.index, self._state
        distance = 1
        while distance < span:
            valid = (index - distance >= starts) & state.mask[index - distance]
            value = self._memory.merge(valid, combine(gathered(value, index - distance, None), value), value)
            distance *= 2
        return value

    def last_running(self, span: int) -> Vector:
        """For each thread, the last running one of its segment."""
        from_end = self._state.mask.reshape(-1, span)[:, ::-1].argmax(1)
        return self._threads.index // span * span + np.repeat(span - 1 - from_end, span)
