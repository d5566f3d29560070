"""The interpreter's view of global, shared and constant memory, and the record of what a run does to it."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from wavescope.interp.arithmetic import cast, wrapped
from wavescope.interp.domain import Global
from wavescope.interp.engine import Interpreter
from wavescope.interp.types import FLOAT, Type
from wavescope.interp.values import (
    GUESS,
    REGION_BITS,
    UNCERTAIN,
    Operand,
    Ref,
    Value,
    Vector,
    opaque,
    region_of,
)
from wavescope.lanes.buffers import Buffers, added_in_turn, by_region, in_turn, pitch_of, spread
from wavescope.lanes.inputs import stand_in
from wavescope.lanes.marks import NVIDIA_WIDTH, OWN_DATA, TICKET, WIDTH, Mark
from wavescope.lanes.recorder import Recorder
from wavescope.lanes.records import SharedArray, Store
from wavescope.lanes.threads import Threads
from wavescope.syntax import ir

_SHARED_REGIONS = 1 << 24 | 1 << 23
_ATOMICS: dict[str, Callable[..., Any]] = {
    "Add": operator.add,
    "Sub": operator.sub,
    "Min": min,
    "Max": max,
    "And": operator.and_,
    "Or": operator.or_,
    "Xor": operator.xor,
    "Exch": lambda old, new: new,
    "CAS": lambda old, expected, new: new if old == expected else old,
    "Inc": lambda old, top: 0 if old >= top else old + 1,
    "Dec": lambda old, top: top if old == 0 or old > top else old - 1,
}


class DeviceStorage:
    def __init__(
        self, interpreter: Interpreter, recorder: Recorder, threads: Threads, buffers: Buffers, choice: int
    ) -> None:
        self._state, self._memory = interpreter.state, interpreter.memory
        self._recorder, self._run = recorder, recorder.run
        self._threads = threads
        self._buffers = buffers
        self._choice = choice
        self.dynamic_size: Value | None = None  # of shared memory
        self.presets: dict[int, Value] = {}  # what the host has copied to symbols
        self._shared: dict[object, Ref] = {}
        self._bases: Vector = threads.block * pitch_of(recorder.run.blocks)

    def stand_in(self, name: int, of: Type) -> Any:
        return stand_in(name, of, self._choice)

    def shared(self, variable: ir.Variable, of: Type) -> Ref:
        is_dynamic = "extern" in variable.specifiers
        key = None if is_dynamic else (variable, of.name, of.size)
        if key not in self._shared:
            region = _SHARED_REGIONS + len(self._shared)
            size = of.size if not of.tags & UNCERTAIN else 0
            if is_dynamic:
                size = self.dynamic_size.data if self.dynamic_size and type(self.dynamic_size.data) is int else 0
            self._run.shared[region] = SharedArray(variable, variable.name, of, size, is_dynamic)
            self._buffers.written.pop(region, None)
            self._shared[key] = Ref(of, None, region_of(0) % (1 << REGION_BITS) + (region << REGION_BITS) + self._bases)
        return Ref(of, None, self._shared[key].at)

    def mutable(self, declared: Global) -> Operand:
        variable, initial, name, of = declared.variable, declared.initial, declared.symbol, declared.initial.type
        if (preset := self.presets.get(name)) is not None:
            return self._memory.new(of, preset)
        if "__shared__" in variable.specifiers:
            return self.shared(variable, of)
        if variable.value and (
            "__constant__" in variable.specifiers or "__device__" not in variable.text or of.kind != "int"
        ):
            return initial
        if "__constant__" in variable.specifiers and of.kind != "array":
            return self._memory.new(of, self._memory.convert(opaque(name), of))
        return Ref(of, None, region_of(name))

    def load(self, ref: Ref) -> Value:
        state, result = self._state, None
        addresses = spread(ref.at, state.size)
        for region, active in by_region(addresses, state.mask, state.first):
            value, unwritten = self._buffers.load(region, addresses, ref.type, self._threads.group, active)
            if array := self._run.shared.get(region):
                self._check(array, ref, addresses, active)
                sizes = self._buffers.written[region].sizes if region in self._buffers.written else set()
                if unwritten is not None and sizes == {value.type.size}:
                    garbage = cast(unwritten * self._buffers.inputs.garbage, value.type)
                    data = value.data + garbage if value.type.kind in ("int", "float") else value.data
                    value = Value(value.type, data, value.tags | self._unwritten(array, ref, unwritten))
            elif unwritten is not None:
                self._run.loads.setdefault(region, []).append(addresses[unwritten])
            result = value if result is None else self._memory.merge(active, value, result)
        assert result
        if type(ref.at) is int:
            return Value(result.type, result.data[state.first].item(), result.tags | ref.tags)
        is_own = addresses[state.first] != addresses[state.first ^ NVIDIA_WIDTH]
        return Value(result.type, result.data, (result.tags | ref.tags) & ~OWN_DATA | (OWN_DATA if is_own else 0))

    def _unwritten(self, array: SharedArray, ref: Ref, threads: Vector) -> int:
        at = self._state.statement or array.at
        self._recorder.event("unwritten", at, ref.tags, threads, array.name)
        return self._recorder.mark(Mark("unwritten", at, detail=array.name))

    def _check(self, array: SharedArray, ref: Ref, addresses: Vector, active: Vector) -> None:
        if array.size and (
            ref.tags & WIDTH
            or (array.is_dynamic and self.dynamic_size and self.dynamic_size.tags & WIDTH)
            or array.type.tags & WIDTH
        ):
            offsets = (addresses - self._bases) % (1 << REGION_BITS - 1)
            if (outside := active & (offsets >= array.size)).any():
                size = self.dynamic_size if array.is_dynamic else next(iter(array.type.arguments), None)
                self._recorder.event(
                    "overrun", self._state.statement or array.at, ref.tags, outside, array.name, size, array
                )

    def store(self, ref: Ref, value: Value, is_atomic: bool = False) -> None:
        state, run = self._state, self._run
        value = self._memory.number(value, FLOAT)
        addresses, data = spread(ref.at, state.size), spread(value.data, state.size, value.type)
        control = ref.tags | state.control_tags() | self._recorder.cut_tag
        for region, active in by_region(addresses, state.mask, state.first):
            if array := run.shared.get(region):
                self._check(array, ref, addresses, active)
            if state.undo is not None:  # speculation leaves no trace
                continue
            threads = np.flatnonzero(active)
            where, what = addresses[threads], data[threads]
            self._buffers.store(region, where, what, value.type.size, value.tags | control)
            if not array:
                run.stores.setdefault(region, []).append(
                    Store(where, what, threads, value.tags, control, state.statement, is_atomic)
                )
                run.used |= value.tags | control
            if (value.tags | control) & ~run.used_above and self._threads.is_upper[threads].any():
                run.used_above |= value.tags | control

    def atomic(self, name: str, ref: Ref, operands: Sequence[Value]) -> Value | None:
        combine = _ATOMICS.get(name)
        if not combine or len(operands) != 1 + (name == "CAS"):
            return None
        state, memory = self._state, self._memory
        numbers = [memory.number(each, ref.type) for each in operands]
        of = ref.type if ref.type.dtype else numbers[0].type
        if of.kind == "float" and name in ("And", "Or", "Xor"):
            return None
        ref = Ref(of, ref.home, ref.at, ref.tags)
        old, active = (
            self._counter(ref) if name in ("Add", "Inc") and of.kind == "int" else memory.load(ref),
            state.mask,
        )
        numbers = [memory.convert(each, of) for each in numbers]
        given = [spread(cast(each.data, of), state.size, of)[active] for each in numbers]
        addresses, initial = spread(ref.at, state.size)[active], spread(old.data, state.size, of)[active]
        step = combine if of.kind == "float" else lambda *each: wrapped(combine(*each), of)
        found, left = (
            added_in_turn(addresses, initial, given[0]) if name == "Add" else in_turn(addresses, initial, given, step)
        )
        before, after = np.zeros(state.size, of.dtype), np.zeros(state.size, of.dtype)
        before[active], after[active] = found, left
        tags = old.tags
        for each in numbers:
            tags |= each.tags
        if ref.home is None:
            self.store(ref, Value(of, after, tags), is_atomic=True)
        return Value(of, before, tags | TICKET | GUESS | state.control_tags())

    def _counter(self, ref: Ref) -> Value:
        """Counters start at zero."""
        if ref.home:
            return self._memory.load(ref)
        state = self._state
        addresses = spread(ref.at, state.size)
        region = int(addresses[state.first]) >> REGION_BITS
        value, unwritten = self._buffers.load(region, addresses, ref.type, self._threads.group, state.mask)
        return value if unwritten is None else Value(value.type, np.where(unwritten, 0, value.data), value.tags)
