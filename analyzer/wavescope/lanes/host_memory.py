"""A launcher's heap and global variables."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

from wavescope.interp.domain import Global
from wavescope.interp.engine import Interpreter
from wavescope.interp.types import Type
from wavescope.interp.values import (
    GUESS,
    Operand,
    Ref,
    Value,
    opaque,
    region_of,
)
from wavescope.lanes.inputs import stand_in
from wavescope.lanes.records import HostLaunch
from wavescope.lanes.relevance import Relevance
from wavescope.program import Node
from wavescope.syntax import ir


class Device(Protocol):
    """In a replay, the launches and copies really happen."""

    def launch(self, launch: HostLaunch) -> None: ...
    def load(self, ref: Ref) -> Value: ...
    def store(self, ref: Ref, value: Value) -> None: ...
    def copy(self, to: int, source: int, size: Value) -> None: ...
    def report(self, results: Sequence[Value]) -> None: ...
    def clear(self, to: int, size: Value) -> None: ...


class HostStorage:
    def __init__(
        self,
        interpreter: Interpreter,
        relevance: Relevance,
        call: Callable[[Node], object],
        choice: int | None,
        device: Device | None,
    ) -> None:
        self._interpreter = interpreter
        self._memory = interpreter.memory
        self._relevance = relevance
        self._call = call
        self._choice = choice
        self._device = device
        self._heap: dict[int, Value] = {}
        self.globals: dict[int, Ref] = {}

    def stand_in(self, name: int, of: Type) -> Any:
        return stand_in(name, of, self._choice)

    def shared(self, variable: ir.Variable, of: Type) -> Ref:
        return Ref(of, None, region_of(variable.start))

    def load(self, ref: Ref) -> Value:
        if self._device and ref.type.kind in ("int", "float", "bool"):
            return self._device.load(ref)
        held = self._heap.get(ref.at) if type(ref.at) is int else None
        return self._memory.convert(
            held or opaque(ref.at if type(ref.at) is int else 0, tags=GUESS | ref.tags), ref.type
        )

    def store(self, ref: Ref, value: Value) -> None:
        if self._device and value.type.kind in ("int", "float", "bool"):
            self._device.store(ref, value)
        elif type(ref.at) is int and self._interpreter.state.undo is None:
            self._heap[ref.at] = value

    def mutable(self, declared: Global) -> Operand:
        """It holds what the functions that set it leave there, since one of them must have run before."""
        if declared.symbol not in self.globals:
            memory, initial = self._memory, declared.initial
            value = memory.load(initial) if type(initial) is Ref else memory.value(initial)
            is_unset = not declared.variable.value or value.data == 0
            unknown = memory.convert(opaque(declared.symbol), initial.type)
            self.globals[declared.symbol] = memory.new(initial.type, unknown if is_unset else value)
            self.globals[declared.symbol].home.serial = 0  # type: ignore[union-attr]
            if initial.type.kind in ("int", "record", "opaque"):
                state = self._interpreter.state
                undo, state.undo = state.undo, None
                for writer in self._relevance.writers(declared.variable.name):
                    # A value of a type that the tree does not define, such as a handle, says nothing of a launch.
                    if initial.type.kind != "opaque" or writer in self._relevance.reaches_width:
                        self._call(writer)
                state.undo = undo
        return self.globals[declared.symbol]
