"""Groups tasks that are always done together, so that later steps need not handle single lines."""

from collections.abc import Iterable

from msgspec import Struct

from wavescope.effort.ledger import Cause, Task
from wavescope.effort.sums import Sum
from wavescope.program import Node


class Parcel(Struct, eq=False):
    """The tasks of one topic, in one function or at one file's scope, for which the same kernels wait."""

    path: str
    owner: Node | None
    cause: Cause
    kernels: frozenset[str]
    cost: Sum

    @property
    def place(self) -> str:
        return self.owner.name if self.owner else self.path.rpartition("/")[2]


def pack(tasks: Iterable[Task]) -> list[Parcel]:
    groups: dict[tuple[str, Node | None, str, frozenset[str]], list[Task]] = {}
    for task in tasks:
        groups.setdefault((task.path, task.owner, task.cause.topic, task.kernels), []).append(task)
    return [
        Parcel(path, owner, group[0].cause, kernels, Sum.of(group))
        for (path, owner, _, kernels), group in groups.items()
    ]


def by_kernel(parcels: Iterable[Parcel]) -> dict[str, list[Parcel]]:
    """In order of id."""
    needs: dict[str, list[Parcel]] = {}
    for parcel in parcels:
        for kernel in parcel.kernels:
            needs.setdefault(kernel, []).append(parcel)
    return dict(sorted(needs.items()))
