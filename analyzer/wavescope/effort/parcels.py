"""Groups tasks that are always done together, so that later stages need not handle single lines."""

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

from msgspec import Struct

from wavescope.effort.ledger import Cause, Place, Task
from wavescope.effort.sums import Sum
from wavescope.model import WorkKind

K = TypeVar("K", bound=Hashable)


class Parcel(Struct, eq=False):
    """The tasks of one kind and topic, in one function or at one file's scope, for which the same kernels wait."""

    place: Place  # of the first
    kind: WorkKind
    cause: Cause
    kernels: frozenset[str]
    cost: Sum
    is_fixable: bool
    optional: str


def pack(tasks: Iterable[Task]) -> list[Parcel]:
    groups: dict[tuple[object, ...], list[Task]] = {}
    for task in tasks:
        place = task.place
        key = place.path, place.function, task.kind, task.cause.topic, task.kernels, task.is_fixable, task.optional
        groups.setdefault(key, []).append(task)
    return [_parcel(group) for group in groups.values()]


def _parcel(tasks: list[Task]) -> Parcel:
    first = min(tasks, key=lambda task: task.place)
    cost = Sum.of(tasks)
    return Parcel(first.place, first.kind, first.cause, first.kernels, cost, first.is_fixable, first.optional)


def grouped(parcels: Iterable[Parcel], key: Callable[[Parcel], K]) -> dict[K, list[Parcel]]:
    groups: dict[K, list[Parcel]] = {}
    for parcel in parcels:
        groups.setdefault(key(parcel), []).append(parcel)
    return groups


def lines_of(parcels: Iterable[Parcel]) -> float:
    return sum(parcel.cost.lines for parcel in parcels)


def by_kernel(parcels: Iterable[Parcel]) -> dict[str, list[Parcel]]:
    """In order of id."""
    needs: dict[str, list[Parcel]] = {}
    for parcel in parcels:
        for kernel in parcel.kernels:
            needs.setdefault(kernel, []).append(parcel)
    return dict(sorted(needs.items()))


def paths_of(parcels: Iterable[Parcel]) -> list[str]:
    """The one with the most work first."""
    lines: dict[str, float] = {}
    for parcel in parcels:
        lines[parcel.place.path] = lines.get(parcel.place.path, 0.0) + parcel.cost.lines
    return sorted(filter(None, lines), key=lambda path: (-round(lines[path], 2), path))
