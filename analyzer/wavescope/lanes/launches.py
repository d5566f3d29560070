"""Chooses the launches to emulate: which stand-ins suit each launch, and which launches differ in what matters."""

import re
from collections.abc import Iterator, Sequence
from math import prod

import numpy as np

from wavescope import limits
from wavescope.interp.types import FUNCTION, INT
from wavescope.interp.values import GUESS, OPAQUE, UNCERTAIN, Value, Vector, as_type, identity
from wavescope.lanes.inputs import ALIKE, CHOICES, ROUND_CHOICES, stand_in
from wavescope.lanes.marks import NVIDIA_WIDTH, WIDTH, Marks
from wavescope.lanes.records import HostLaunch, Launch, Shape
from wavescope.program import Node, Program

MAX_BLOCK_THREADS = 1024

_MOST_LISTED_SHAPES = 6  # with more, the block is a size that the caller passes on, and not one of a list
_ROWS = re.compile(r"threadIdx\s*\.\s*y|hipThreadIdx_y")
_PREFERRED_SIZE = 256
_FEW_LAUNCHES = 6


def across_choices(value: Value) -> Vector:
    return np.broadcast_to(value.data, CHOICES).astype(np.float64)


def threads_by_choice(axes: Sequence[Value]) -> Vector:
    return across_choices(axes[0]) * across_choices(axes[1]) * across_choices(axes[2])


def tags_of(values: Sequence[Value]) -> int:
    tags = 0
    for each in values:
        tags |= each.tags
    return tags


def _shape(axes: Sequence[Value], choice: int) -> Shape:
    x, y, z = (int(each.data[choice] if type(each.data) is np.ndarray else each.data) for each in axes)
    return x, y, z


def launch_for(host: HostLaunch, choice: int, is_open: bool = False) -> Launch:
    grid, block = _shape(host.grid, choice), _shape(host.block, choice)
    return Launch(
        host.kernel, grid, block, choice, host, is_open or has_open_types(host), tags_of(host.grid), tags_of(host.block)
    )


def has_open_types(launch: HostLaunch) -> bool:
    """Whether its template arguments or its functors are the caller's choice."""
    is_generic = any(
        each.type.kind == "opaque" and each.type.name[:1] == "#" for each in (*launch.arguments, *launch.template)
    )
    traits = (part for each in launch.template if not each.type.dtype for part in as_type(each).arguments)
    return is_generic or any(each.tags & UNCERTAIN for each in (*launch.template, *traits) if each.type.dtype)


def is_runnable(launch: Launch) -> bool:
    return 0 < launch.threads <= MAX_BLOCK_THREADS and prod(launch.grid) > 0


def _sizes(host: HostLaunch) -> list[Vector]:
    """The arguments that are stand-ins for sizes, in every choice."""
    parts = (part for each in host.arguments for part in (each.data.values() if type(each.data) is dict else (each,)))
    sizes = (
        stand_in(each.data, INT, None) if each.type.kind == "opaque" and type(each.data) is int else each.data
        for each in parts
        if each.type.kind in ("int", "opaque")
    )
    return [each.astype(np.float64) for each in sizes if type(each) is np.ndarray]


def _penalties(host: HostLaunch, asks_width: bool) -> Vector:
    """Best is a grid of a few blocks that can be emulated whole, over rows that are several waves long."""
    threads, blocks = threads_by_choice(host.block), threads_by_choice(host.grid)
    total = np.maximum(threads * blocks, 1)
    penalty = (
        np.abs(np.log2(total / 768)) * 0.3
        + (total > limits.MAX_EMULATED_THREADS / 2) * 5 * asks_width
        + (blocks < 2) * 2
    )
    penalty += (
        (threads < 64) * 6 + (threads < 128) * 2 + (threads % 64 != 0) * 2 + (np.arange(CHOICES) >= ROUND_CHOICES) * 4
    )
    if sizes := _sizes(host)[:12]:
        penalty += np.abs(np.log2(np.maximum(sizes, 1) / _PREFERRED_SIZE)).sum(0) * 0.4 / max(len(sizes) / 4, 1)
    is_valid = host.threads & (threads > 0) & (threads <= MAX_BLOCK_THREADS) & (blocks > 0)
    return np.where(is_valid, penalty, np.inf)


def shapes_of(host: HostLaunch, marks: Marks, asks_width: bool) -> list[Launch]:
    """A launch for each block shape that the launcher can choose; none if it has no valid one."""
    penalty = _penalties(host, asks_width)
    order = [each for each in np.argsort(penalty, kind="stable").tolist() if penalty[each] < np.inf]
    if not order or not tags_of(host.block) & UNCERTAIN:
        return [launch_for(host, choice) for choice in order[:1]]
    keys = (across_choices(host.block[0]) + across_choices(host.block[1]) * 2048).tolist()
    by_shape = {keys[choice]: choice for choice in reversed(order)}
    is_opaque = bool(tags_of(host.block) & OPAQUE) and len(by_shape) > 2
    if (
        len(by_shape) <= _MOST_LISTED_SHAPES
        and not is_opaque
        and (len(order) > 4 * len(by_shape) or not any(type(each.data) is np.ndarray for each in host.block))
    ):
        return [launch_for(host, choice) for choice in order if by_shape[keys[choice]] == choice]
    threads = threads_by_choice(host.block)
    is_in_groups = marks.of(tags_of(host.block), "times", "count") and not (threads[order] % NVIDIA_WIDTH).any()
    if not is_in_groups:
        return [
            launch_for(
                host,
                order[0],
                is_open=not tags_of(host.block) & WIDTH
                or (len(by_shape) > 1 and bool((threads[order] % NVIDIA_WIDTH).any())),
            )
        ]
    odd = [choice for choice in order if threads[choice] % 64 and threads[choice] > 64]
    return [launch_for(host, choice) for choice in dict.fromkeys((order[0], *odd[:1]))]


def alternatives_to(launch: Launch, sizes: Sequence[int]) -> Iterator[Launch]:
    """The same launch with all stand-ins at one of these sizes."""
    for choice in (ALIKE.index(size) for size in sizes):
        if launch.host is None:
            yield Launch(launch.kernel, launch.grid, launch.block, choice, None, True, 0, launch.block_tags)
        elif launch.host.threads[choice] and is_runnable(other := launch_for(launch.host, choice, launch.is_open)):
            yield other


def other_guess(launch: Launch) -> Launch | None:
    """Rows of 32 threads, where the guess was rows of a wave."""
    is_in_rows = launch.host is None and launch.block_tags & WIDTH
    return (
        Launch(launch.kernel, launch.grid, (NVIDIA_WIDTH, *launch.block[1:]), launch.choice, None, True)
        if is_in_rows
        else None
    )


def ragged(launch: Launch) -> Iterator[Launch]:
    """The same launch with sizes that end in the middle of a block, and of a wave."""
    if not (host := launch.host):
        return
    penalty = _penalties(host, True)
    sizes = _sizes(host)
    for period, rest in ((2, 1), (64, NVIDIA_WIDTH)):
        score = penalty - 20 * sum(((each % period == rest) & (each > 1) for each in sizes), np.zeros(CHOICES))
        if sizes and score.min() < 0:
            yield launch_for(host, int(score.argmin()), launch.is_open)


def guessed(
    kernel: Node, program: Program, width: int, rows_follow_width: bool, bound: int | None, in_groups: bool
) -> Launch:
    """For a kernel whose launch is not in the tree."""
    reached = program.graph.reached_by(kernel) if kernel.kind == "kernel" and not kernel.file.external else [kernel]
    if any(_ROWS.search(node.file.code, node.start, node.end) for node in reached):
        row = width if rows_follow_width else NVIDIA_WIDTH
        return Launch(kernel, (2, 1, 1), (row, 4, 1), 0, None, True, 0, WIDTH if rows_follow_width else 0, in_groups)
    return Launch(
        kernel, (2, 1, 1), (min(bound or _PREFERRED_SIZE, _PREFERRED_SIZE), 1, 1), 0, None, True, in_groups=in_groups
    )


Feature = tuple[int, object]  # the tag of the setting, or 0 for what always counts; and its value


def _features(launch: Launch, asks_width: bool, marks: Marks) -> frozenset[Feature]:
    """What can make one launch of a kernel go wrong where another does not."""
    assert launch.host
    host, threads = launch.host, launch.threads
    rows = launch.block[0] if launch.block[0] < min(threads, 64) else 0
    features: set[Feature] = {
        (0, launch.block if asks_width else (rows, threads if threads <= 64 else 128 + threads % 64))
    }
    for position, each in enumerate(host.template):
        of = as_type(each)
        if each.type.dtype:
            features.add((marks.setting("template", position), None if each.tags & GUESS else identity(each)))
        else:
            is_element = of.dtype or (of.kind == "opaque" and not of.arguments)
            features.add((0, (position, of.size if is_element else identity(each))))
    for position, each in enumerate(host.arguments):
        if each.constant is not None or type(each.data) is bool:
            features.add((marks.setting("argument", position), each.data if each.data <= 64 else None))
        elif type(each.data) is dict:
            parts = (
                (at, identity(part))
                for at, part in each.data.items()
                if part.type is FUNCTION or part.constant in range(2, 65)
            )
            features |= {(0, (position, each.type.name)), *((0, (position, part)) for part in parts)}
        elif each.type is FUNCTION:
            features.add((0, (position, identity(each))))
    if asks_width:  # then the grid matters too, and each place has its own
        features.add((0, host.at.spans()[:1]))
    return frozenset(features)


class Covering:
    """Hands out few launches that have, among them, every value of each setting that has been seen to bear on lanes."""

    def __init__(self, launches: Sequence[Launch], asks_width: bool, marks: Marks) -> None:
        self._left: dict[frozenset[Feature], Launch] = {}
        for launch in sorted(launches, key=_preference):
            self._left.setdefault(_features(launch, asks_width, marks), launch)
        self._seen: set[Feature] = set()
        self._combinations: list[frozenset[Feature]] = []

    def next(self, bearing: int) -> Launch | None:
        """`bearing` holds the tags of those settings. While launches are few, every combination of them is run."""

        def relevant(features: frozenset[Feature]) -> frozenset[Feature]:
            return frozenset(each for each in features if not each[0] or each[0] & bearing)

        done = set(map(relevant, self._combinations))
        fresh = [each for each in self._left if relevant(each) not in done]
        best = max(fresh, key=lambda each: len(relevant(each) - self._seen), default=None)
        is_few = len({relevant(each) for each in fresh}) + len(done) <= _FEW_LAUNCHES
        if best is None or not (is_few or relevant(best) - self._seen):
            return None
        self._seen |= best
        self._combinations.append(best)
        return self._left.pop(best)


def _preference(launch: Launch) -> tuple[object, ...]:
    """It does not rest on the order of the source."""
    assert launch.host
    is_speculative, is_large = launch.host.is_speculative, launch.total > limits.MAX_EMULATED_THREADS
    return is_large, is_speculative, -launch.threads, repr([*map(identity, launch.host.template)])
