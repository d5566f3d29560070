"""Global and shared memory."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import numpy as np
from numpy import ndarray

from wavescope.interp.arithmetic import cast
from wavescope.interp.types import FLOAT, LONG, Type
from wavescope.interp.values import DATA, REGION_BITS, Value, Vector
from wavescope.lanes.inputs import CELLS, Inputs

_OFFSET = (1 << REGION_BITS) - 1
_ALIGNMENT = 128


class Written:
    """What a run has stored in one region, by byte."""

    def __init__(self) -> None:
        self.kinds: Vector = np.zeros(CELLS, np.uint8)  # 0 where no scalar starts
        self.sizes: set[int] = set()
        self.tags = 0
        self.is_read = False  # since it was last written

    @cached_property
    def reals(self) -> Vector:
        return np.zeros(CELLS)

    @cached_property
    def integers(self) -> Vector:
        return np.zeros(CELLS, np.int64)


_REAL, _INTEGER = 1, 2


class Buffers:
    def __init__(self, inputs: Inputs) -> None:
        self.inputs = inputs
        self.written: dict[int, Written] = {}

    def load(
        self, region: int, addresses: Vector, of: Type, groups: Vector, active: Vector
    ) -> tuple[Value, Vector | None]:
        """And the running threads that read what nobody wrote, if there are any."""
        of = of if of.dtype else FLOAT
        cells, written = addresses % CELLS, self.written.get(region)
        if written is None:
            return Value(of, self._input(region, addresses, cells, of, groups, active), DATA), active
        written.is_read = True
        kinds, own = written.kinds[cells], _REAL if of.kind == "float" else _INTEGER
        data = (written.reals if own == _REAL else written.integers)[cells]
        strange = active & (kinds != own)
        if not strange.any():
            return Value(of, cast(data, of), written.tags), None
        unwritten, data = strange & (kinds == 0), cast(data, of)
        if (punned := strange & ~unwritten).any():
            data = np.where(punned, cast((written.integers if own == _REAL else written.reals)[cells], of), data)
        if not unwritten.any():
            return Value(of, data, written.tags), None
        data = np.where(unwritten, self._input(region, addresses, cells, of, groups, unwritten), data)
        return Value(of, data, written.tags | DATA), unwritten

    def _input(self, region: int, addresses: Vector, cells: Vector, of: Type, groups: Vector, active: Vector) -> Vector:
        if of.kind == "pointer":  # each leads to a buffer of its own
            return ((cells + region) % 7 + region * 31 % (1 << 23) + 1 << REGION_BITS) + (_OFFSET + 1 >> 1)
        return self.inputs.read(region, cells, of, groups, active)

    def store(self, region: int, addresses: Vector, data: Vector, size: int, tags: int) -> None:
        """Only the running threads' addresses and data are given."""
        written = self.written.get(region) or self.written.setdefault(region, Written())
        cells, is_real = addresses % CELLS, data.dtype.kind == "f"
        (written.reals if is_real else written.integers)[cells] = data
        written.kinds[cells] = _REAL if is_real else _INTEGER
        written.sizes.add(size)
        written.tags |= tags
        written.is_read = False


def by_region(addresses: Vector, active: Vector, first: int) -> Iterator[tuple[int, Vector]]:
    """The regions that the running threads address, each with its threads. It is nearly always one."""
    regions = addresses >> REGION_BITS
    one = int(regions[first])
    others = active & (regions != one)
    if not others.any():
        yield one, active
        return
    for region in np.unique(regions[active])[:8].tolist():
        yield region, active & (regions == region)


def pitch_of(blocks: int) -> int:
    """The bytes between the blocks' copies of a shared array: aligned, and evenly spread once addresses wrap around.

    The step in cells is odd, so that neighbours' words interleave rather than collide.
    """
    step = CELLS // blocks // 4 * 4 - 3
    return step + (_ALIGNMENT + step % _ALIGNMENT) * CELLS  # CELLS is one less than a multiple of the alignment


def spread(data: Any, size: int, of: Type = LONG) -> Vector:
    return data if type(data) is ndarray else np.full(size, data, of.dtype)


def in_turn(addresses: Vector, old: Vector, operands: list[Vector], combine: Callable[..., Any]) -> tuple[Any, Any]:
    """An atomic, thread after thread: what each finds, and what it leaves."""
    current: dict[int, Any] = {}
    found, left = [], []
    for address, initial, *given in zip(
        addresses.tolist(), old.tolist(), *(each.tolist() for each in operands), strict=True
    ):
        found.append(before := current.get(address, initial))
        current[address] = after = combine(before, *given)
        left.append(after)
    return found, left


def added_in_turn(addresses: Vector, old: Vector, addends: Vector) -> tuple[Any, Any]:
    """The same for `atomicAdd`, which is common enough to be worth a prefix sum."""
    order = np.argsort(addresses, kind="stable")
    is_first = np.append(True, np.diff(addresses[order]) != 0)
    finite = np.nan_to_num(addends[order], posinf=0, neginf=0)
    before = np.cumsum(finite, dtype=addends.dtype) - finite
    found = np.empty_like(old)
    found[order] = old[order] + (before - before[is_first][np.cumsum(is_first) - 1])
    return found, found + addends
