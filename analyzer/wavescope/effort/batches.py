"""Groups tasks that are always done together, so that later stages need not handle single lines."""

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

from msgspec import Struct

from wavescope.effort.ledger import Cause, Place, Task
from wavescope.effort.sums import Sum
from wavescope.model import WorkKind

K = TypeVar("K", bound=Hashable)


class Batch(Struct, eq=False):
    """The tasks of one kind and topic, in one function or at one file's scope, for which the same kernels wait."""

    place: Place  # of the first
    kind: WorkKind
    cause: Cause
    kernels: frozenset[str]
    cost: Sum
    is_fixable: bool
    optional: str


def pack(tasks: Iterable[Task]) -> list[Batch]:
    groups: dict[tuple[object, ...], list[Task]] = {}
    for task in tasks:
        place = task.place
        key = place.path, place.function, task.kind, task.cause.topic, task.kernels, task.is_fixable, task.optional
        groups.setdefault(key, []).append(task)
    return [_batch(group) for group in groups.values()]


def _batch(tasks: list[Task]) -> Batch:
    first = min(tasks, key=lambda task: task.place)
    cost = Sum.of(tasks)
    return Batch(first.place, first.kind, first.cause, first.kernels, cost, first.is_fixable, first.optional)


def grouped(batches: Iterable[Batch], key: Callable[[Batch], K]) -> dict[K, list[Batch]]:
    groups: dict[K, list[Batch]] = {}
    for batch in batches:
        groups.setdefault(key(batch), []).append(batch)
    return groups


def lines_of(batches: Iterable[Batch]) -> float:
    return sum(batch.cost.lines for batch in batches)


def by_kernel(batches: Iterable[Batch]) -> dict[str, list[Batch]]:
    """In order of id."""
    needs: dict[str, list[Batch]] = {}
    for batch in batches:
        for kernel in batch.kernels:
            needs.setdefault(kernel, []).append(batch)
    return dict(sorted(needs.items()))


def paths_of(batches: Iterable[Batch]) -> list[str]:
    """The one with the most work first."""
    lines: dict[str, float] = {}
    for batch in batches:
        lines[batch.place.path] = lines.get(batch.place.path, 0.0) + batch.cost.lines
    return sorted(filter(None, lines), key=lambda path: (-round(lines[path], 2), path))
