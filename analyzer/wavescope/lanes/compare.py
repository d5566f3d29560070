"""Compares what a launch stores with 32 lanes and with 64."""

from collections.abc import Sequence
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from wavescope.interp.values import DATA, GUESS, OPAQUE, REGION_BITS, Vector
from wavescope.lanes.marks import CUT, GRID, NVIDIA_WIDTH, ON_HOST, POSITIONS, TICKET, WIDE, WIDTH, Mark, Marks
from wavescope.lanes.records import Event, Run, Store
from wavescope.syntax.ir import Syntax

DifferenceKind = Literal[
    "groups",  # in code that never asks for the width
    "values",
    "race",
    "overrun",  # of shared memory
    "holes",
    "left-out",  # the grid ends too early
    "excess",  # or too late
    "segments",  # each thread's result depends on the others in its wave, and no 32 takes part
    "per-wave",  # a result for each wave, so there are half as many
    "undecided",
]
_LENIENT: tuple[DifferenceKind, ...] = ("segments", "undecided", "per-wave")
_TOLERANCE = 1e-4
_THREADS_PER_RESULT = 16  # with fewer, a result is not taken for that of a wave or a block


class Difference(NamedTuple):
    kind: DifferenceKind
    tags: int
    region: int
    at: Syntax | None  # the store
    thread: int  # that makes it, in the run that does
    element: int
    on_nvidia: float | None  # None: nothing is stored there
    on_target: float | None
    event: Event | None = None


class Output:
    """The last value at each address of a region."""

    def __init__(self, stores: Sequence[Store]) -> None:
        self.tags = self.value_tags = self.address_tags = 0
        for store in stores:
            self.value_tags |= store.tags
            self.address_tags |= store.address_tags
        self.tags = self.value_tags | self.address_tags
        self.is_atomic = any(store.is_atomic for store in stores)
        self.is_repeated = len(stores) != 1
        self._stores = stores
        kind = np.float64 if any(store.values.dtype.kind == "f" for store in stores) else np.int64
        empty = [np.zeros(0, np.int64)]
        addresses = np.concatenate([store.addresses for store in stores] or empty)
        order = np.argsort(addresses, kind="stable")
        addresses = addresses[order]
        values = np.concatenate([store.values.astype(kind) for store in stores] or empty)[order]
        threads = np.concatenate([store.threads for store in stores] or empty)[order]
        numbers = np.repeat(np.arange(len(stores)), [len(store.addresses) for store in stores])[order]
        is_last = np.append(addresses[1:] != addresses[:-1], True)[: len(addresses)]
        self.addresses, self.values = addresses[is_last], values[is_last]
        self._threads, self._numbers = threads[is_last], numbers[is_last]
        self.raced = self.overwritten = addresses[:0]
        if not self.is_atomic and not is_last.all():
            clashes = ~is_last[:-1] & (threads[1:] != threads[:-1]) & ~close(values[1:], values[:-1])
            places = np.array([id(store.at) for store in stores])[numbers]
            self.raced = addresses[1:][clashes & (numbers[1:] == numbers[:-1])]
            self.overwritten = addresses[1:][clashes & (places[1:] == places[:-1])]

    @property
    def statements(self) -> list[Syntax]:
        return list(dict.fromkeys(store.at for store in self._stores if store.at))

    def stored_by(self, at: Syntax) -> "Output":
        return Output([store for store in self._stores if store.at is at])

    def writer(self, address: int) -> tuple[Syntax | None, int, float] | None:
        position = int(np.searchsorted(self.addresses, address))
        if position == len(self.addresses) or self.addresses[position] != address:
            return None
        return self._stores[self._numbers[position]].at, int(self._threads[position]), self.values[position].item()

    def element(self, address: int) -> int:
        steps = np.diff(self.addresses)
        return (address % (1 << REGION_BITS - 1)) // int(min(steps.min(), 8) if len(steps) else 4)


def _output(run: Run, region: int) -> Output:
    """Without the last block of a grid that is not whole: what lies before that block is missing."""
    stores = run.stores.get(region, [])
    if run.is_whole or run.blocks == 1 or not run.launch:
        return Output(stores)
    end = (run.blocks - 1) * (-(-run.launch.threads // 64) * 64)
    kept = ((each, each.threads < end) for each in stores)
    return Output(
        [
            each._replace(addresses=each.addresses[own], values=each.values[own], threads=each.threads[own])
            for each, own in kept
        ]
    )


def close(first: Vector, second: Vector) -> Vector:
    if first.dtype.kind != "f" and second.dtype.kind != "f":
        return first == second
    finite = np.abs(first[np.isfinite(first)])
    floor = float(np.median(finite)) * _TOLERANCE if len(finite) else 0.0
    return np.isclose(first, second, _TOLERANCE, floor, equal_nan=True)


def fixed_marks(marks: Marks, tags: int) -> list[Mark]:
    """The 32s of the device code that take part."""
    found = marks.of(
        tags, *POSITIONS, *(() if tags & WIDE else ("span",)), "count", "times", "bound", "narrowed", "shift"
    )
    return [mark for mark in found if mark.detail != ON_HOST]


class Comparison:
    def __init__(self, reference: Run, run: Run, marks: Marks) -> None:
        assert reference.launch and run.launch
        self._reference, self._run = reference, run
        self._marks = marks
        self._launch = run.launch
        self._is_reshaped = (reference.launch.grid, reference.launch.block) != (run.launch.grid, run.launch.block)
        self._is_whole = reference.is_whole and run.is_whole
        self._is_real = not run.launch.is_open and not run.forced_tags and not run.is_unfit
        self._is_sized = self._is_whole and self._is_real
        grid = run.launch.grid_tags
        self._is_counted_by_32 = bool(marks.of(grid, "count", "times")) and not grid & WIDTH
        # Half as many results are a fault if the launcher has counted on one for each 32 threads.
        self._halved: DifferenceKind = "left-out" if self._is_counted_by_32 else "per-wave"

    def differences(self) -> list[Difference]:
        """The surest first."""
        reference, run = self._reference, self._run
        regions = dict.fromkeys((*reference.stores, *run.stores))
        found = (self._closest(each, _output(reference, each), _output(run, each)) for each in regions)
        return sorted(
            filter(None, (self._overrun(), *found)),
            key=lambda each: _LENIENT.index(each.kind) + 1 if each.kind in _LENIENT else 0,
        )

    def _closest(self, region: int, narrow: Output, wide: Output) -> Difference | None:
        """A statement that rightly follows the width must not excuse another that stores into the same buffer."""
        whole = self._region(region, narrow, wide)
        if whole and whole.kind in ("per-wave", "segments") and len(wide.statements) > 1:
            for at in wide.statements:
                part = self._region(region, narrow.stored_by(at), wide.stored_by(at))
                if part and part.kind == "values" and fixed_marks(self._marks, part.tags):
                    return part
        return whole or self._reach(region)

    def _overrun(self) -> Difference | None:
        run, known = self._run, {each.detail for each in self._reference.happened("overrun")}
        for event in () if run.forced_tags or run.is_unfit else run.happened("overrun"):
            if event.detail not in known:
                tags = event.tags | (event.value.tags if event.value else 0)
                return Difference("overrun", tags, 0, event.at, event.thread or 0, 0, None, None, event)
        return None

    def _reach(self, region: int) -> Difference | None:
        """Of a grid that is too large, the last block shows whether both end at the same place."""
        launch, runs = self._launch, (self._reference, self._run)
        if (
            (self._is_whole and not self._run.is_uneven)
            or not self._is_real
            or self._is_reshaped
            or not all(region in each.stores for each in runs)
        ):
            return None
        narrow, wide = (Output(each.stores[region]) for each in runs)
        if (
            not wide.address_tags & WIDTH
            or wide.address_tags & (GRID | DATA | TICKET)
            or wide.is_atomic
            or self._reads_the_same
        ):
            return None
        before, after = (each.element(int(each.addresses[-1])) for each in (narrow, wide))
        start = narrow.element(int(narrow.addresses[0]))  # the buffer may be a part of a larger one
        if (
            0.7 * (before - start) < after - start < 1.4 * (before - start)
            or abs(before - after) < launch.threads // NVIDIA_WIDTH
            or (after < before and self._is_callers_grid())
        ):
            return None
        last = narrow if after < before else wide
        at, thread, value = last.writer(int(last.addresses[-1])) or (None, 0, 0)
        if after < before:
            return Difference("left-out", wide.tags, region, at, thread, before, value, None)
        return Difference("excess", wide.tags, region, at, thread, after, None, value)

    def _region(self, region: int, narrow: Output, wide: Output) -> Difference | None:
        tags = narrow.tags | wide.tags
        common, first, second = np.intersect1d(
            narrow.addresses, wide.addresses, assume_unique=True, return_indices=True
        )
        changed = common[~close(narrow.values[first], wide.values[second])]
        if len(narrow.overwritten) and (narrow.address_tags | wide.address_tags) & WIDTH:  # other threads come last
            changed = changed[~np.isin(changed, narrow.overwritten)]
        lost, gained = (np.setdiff1d(each.addresses, common, assume_unique=True) for each in (narrow, wide))

        def difference(kind: DifferenceKind, addresses: Vector) -> Difference:
            address = int(addresses[0])
            before, after = narrow.writer(address), wide.writer(address)
            at, thread, _ = after or before or (None, 0, 0)
            element = (wide if after else narrow).element(address)
            return Difference(kind, tags, region, at, thread, element, before and before[2], after and after[2])

        is_raced = len(wide.raced) and not len(narrow.overwritten) and not wide.address_tags & DATA
        if not (len(changed) or len(lost) or len(gained) or is_raced):
            return None
        if tags & TICKET:  # what atomics order is compared in any order
            if tags & CUT or (
                not len(lost) and not len(gained) and close(np.sort(narrow.values), np.sort(wide.values)).all()
            ):
                return None
            if (
                len(narrow.values) == len(wide.values)
                and tags & DATA & wide.address_tags
                and close(np.sort(narrow.values), np.sort(wide.values)).all()
            ):
                return None
            if wide.value_tags & TICKET and tags & WIDTH and not fixed_marks(self._marks, tags):
                return None
        if not (tags & WIDTH or self._is_reshaped or self._run.steering & WIDTH):
            is_explained = self._marks.of(tags, "crossing", "narrowed") and not tags & WIDE  # else it is written for 64
            return difference("groups", np.concatenate((changed, lost, gained, wide.raced))) if is_explained else None
        if self._run.forced_tags & WIDTH:
            return None
        is_fixed = bool(fixed_marks(self._marks, tags))
        if is_raced and (is_fixed or self._is_sized):
            return difference("race", wide.raced)
        is_covered_alike = not narrow.is_repeated and not wide.is_repeated  # no cut loop holds the store
        if tags & CUT and (wide.is_atomic or not (len(changed) or is_covered_alike)):
            return None
        if len(changed):
            kind = self._changed(narrow, wide, is_fixed)
            if not is_fixed and len(lost) and self._is_sized and len(narrow.addresses) in self._reference.sizes:
                return difference("left-out", lost)  # the kernel was told to make this many
            return difference(kind, lost if kind == "left-out" else changed) if kind else None
        if (
            is_fixed
            and (self._is_whole or not tags & GRID)
            and len(lost)
            and len(wide.addresses)
            and lost[0] < wide.addresses[-1]
            and not wide.address_tags & DATA
        ):
            return difference("holes", lost)
        if not self._is_sized or (wide.address_tags & (DATA | TICKET) and len(gained)):
            return None
        if self._is_per_wave(narrow, wide) and len(narrow.addresses) * _THREADS_PER_RESULT <= self._threads():
            return difference(self._halved, lost)
        if len(lost) and not self._is_callers_grid():
            return difference("left-out", lost)
        follows_width = self._launch.block_tags & WIDTH or self._launch.grid_tags & WIDTH
        return (
            difference("excess", gained)
            if len(gained) and not tags & GRID and (not follows_width or self._is_counted_by_32)
            else None
        )

    def _changed(self, narrow: Output, wide: Output, is_fixed: bool) -> DifferenceKind | None:
        tags = narrow.tags | wide.tags
        if tags & CUT:
            return "undecided" if is_fixed else None
        if wide.is_atomic and not (self._is_sized or self._reads_the_same or (is_fixed and self._is_whole)):
            return None
        is_by_group = self._marks.of(wide.address_tags, "group")  # then every other group's slot is left out
        is_regrouped = not is_fixed or (not is_by_group and _keeps_total(narrow.values, wide.values))
        if self._is_per_wave(narrow, wide) and is_regrouped:
            return self._halved if self._is_sized else None
        if is_fixed:
            return "values"
        if self._launch.is_open or self._run.forced_tags or self._run.is_unfit or wide.value_tags & OPAQUE:
            return None
        is_in_rows = self._launch.block[0] == NVIDIA_WIDTH
        if is_in_rows and not self._launch.block_tags & WIDTH:
            return "values"
        is_few = len(narrow.addresses) * _THREADS_PER_RESULT <= self._threads()
        if (
            self._launch.block_tags | self._launch.grid_tags
        ) & WIDTH:  # the launcher knows, so it takes a sign of a mistake
            is_suspect = self._marks.of(tags, "unwritten", "constant") or wide.is_atomic or (is_few and self._streams())
            return "values" if is_suspect and self._is_whole and self._reads_the_same else None
        return "values" if is_few or wide.is_atomic else "segments"

    def _is_per_wave(self, narrow: Output, wide: Output) -> bool:
        """The same inputs give about half as many results."""
        fewer, more = len(wide.addresses), len(narrow.addresses)
        is_halved = more <= 2 * fewer and 3 * fewer <= 2 * more and more not in self._reference.sizes
        return is_halved and bool(wide.address_tags & WIDTH) and self._reads_the_same

    def _threads(self) -> int:
        assert self._reference.launch
        return self._reference.blocks * self._reference.launch.threads

    @cached_property
    def _reads_the_same(self) -> bool:
        first, second = self._reference.loads, self._run.loads
        return (
            bool(first)
            and first.keys() == second.keys()
            and all(np.array_equal(_distinct(first[each]), _distinct(second[each])) for each in first)
        )

    def _streams(self) -> bool:
        """Whether some input is read just once, as a reduction reads it."""
        return any(
            NVIDIA_WIDTH < sum(map(len, each)) == len(_distinct(each)) for each in self._reference.loads.values()
        )

    def _is_callers_grid(self) -> bool:
        """The number of blocks is a size that the launcher is given and tells the kernel nothing of."""
        host = self._launch.host
        assert host
        blocks = host.grid[0]
        is_passed = any(np.array_equal(each.data, blocks.data) for each in host.arguments if each.type.kind == "int")
        is_bare = blocks.tags & GUESS and type(blocks.data) is np.ndarray and blocks.data[:3].tolist() == [256, 64, 32]
        return (
            bool(is_bare)
            and not is_passed
            and self._launch.threads != NVIDIA_WIDTH
            and self._launch.block[0] != NVIDIA_WIDTH
        )


def _distinct(parts: Sequence[Vector]) -> Vector:
    """As `np.unique`, which takes many times as long on millions of addresses."""
    addresses = np.sort(np.concatenate(parts))
    return addresses[np.append(True, addresses[1:] != addresses[:-1])[: len(addresses)]]


def _keeps_total(narrow: Vector, wide: Vector) -> bool:
    if narrow.dtype.kind != "f" and np.bitwise_xor.reduce(narrow) == np.bitwise_xor.reduce(wide):
        return True
    return bool(np.isclose(narrow.sum(), wide.sum(), _TOLERANCE)) or (
        len(narrow) == 2 * len(wide)
        and not close(narrow[::2], wide).all()
        and any(close(pick(narrow[::2], narrow[1::2]), wide).all() for pick in (np.maximum, np.minimum))
    )
