"""Collects charges so that each line is paid for once, however many findings touch it."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Literal, NamedTuple

from msgspec import Struct

from wavescope.knowledge.effort import Weight
from wavescope.model import TIERS, Basis, Category, Tier, Work, WorkKind

Goal = Literal["build", "correct", "fast"]


class Cause(NamedTuple):
    """Why code has to change."""

    topic: str  # such as a rule's title
    family: str  # causes of one family are mended together
    category: Category
    goal: Goal
    work: Work
    fingerprint: str = ""
    fixable: bool = False
    needs_guard: bool = False  # what replaces the code is for AMD alone
    optional: str = ""  # why a build can do without the change
    detail: str = ""  # what to do, where there is no finding to say it


class Place(NamedTuple):
    path: str
    line: int
    function: str = ""  # its id


class Task(Struct, eq=False):
    """One line to edit, the rest of a function to redesign, or some set-up. Each of its kernels waits for it."""

    place: Place
    kind: WorkKind
    cause: Cause  # the dearest
    lines: float
    basis: Basis
    kernels: frozenset[str] = frozenset()  # shared between tasks, of which a large tree has a million
    causes: tuple[Cause, ...] = ()
    optional: str = ""

    @property
    def is_fixable(self) -> bool:
        return all(cause.fixable for cause in self.causes)

    def add_kernels(self, kernels: frozenset[str]) -> None:
        if kernels is not self.kernels and not kernels <= self.kernels:
            self.kernels = kernels if self.kernels <= kernels else self.kernels | kernels


class Ledger:
    def __init__(self, redesign: Weight) -> None:
        self._redesign = redesign
        self._edits: dict[tuple[str, int], Task] = {}
        self._redesigns: dict[str, Task] = {}
        self._waiting: dict[Tier, set[str]] = {tier: set() for tier in TIERS}

    def edit(self, place: Place, weight: Weight, cause: Cause, kernels: frozenset[str]) -> None:
        kind: WorkKind = "ptx" if cause.category == "ptx" else "edits"
        task = self._edits.get(place[:2])
        if task is None:
            task = self._edits[place[:2]] = Task(place, kind, cause, weight.lines, weight.basis)
        elif weight.lines > task.lines:
            task.kind, task.cause, task.lines, task.basis = kind, cause, weight.lines, weight.basis
        self._record(task, cause, kernels)

    def redesign(self, place: Place, code_lines: int, cause: Cause, kernels: frozenset[str]) -> None:
        if place.function not in self._redesigns:
            lines, basis = self._redesign.lines * code_lines, self._redesign.basis
            self._redesigns[place.function] = Task(place, "redesign", cause, lines, basis)
        self._record(self._redesigns[place.function], cause, kernels)

    def is_redesigned(self, function: str) -> bool:
        return function in self._redesigns

    def _record(self, task: Task, cause: Cause, kernels: frozenset[str]) -> None:
        if cause not in task.causes:
            task.causes += (cause,)
        task.add_kernels(kernels)
        self._waiting[cause.work].update(kernels)

    def share_fate(self, followers: Mapping[str, Sequence[str]]) -> None:
        """Let some kernels wait for all that another one does."""

        @cache
        def with_followers(kernels: frozenset[str]) -> frozenset[str]:
            return kernels.union(*(followers[kernel] for kernel in followers.keys() & kernels))

        for waiting in self._waiting.values():
            waiting |= with_followers(frozenset(waiting))
        for task in (*self._edits.values(), *self._redesigns.values()) if followers else ():
            task.kernels = with_followers(task.kernels)

    def tier(self, kernel: str) -> Tier:
        return next((tier for tier in reversed(TIERS) if kernel in self._waiting[tier]), "ready")

    def close(self) -> list[Task]:
        """Every task. An edited line in a redesigned function is taken out of that function's cost."""
        for edit in self._edits.values():
            if redesign := self._redesigns.get(edit.place.function):
                redesign.lines = max(redesign.lines - self._redesign.lines, 0.0)
                edit.lines = max(edit.lines, self._redesign.lines)
                edit.add_kernels(redesign.kernels)
        return [*self._edits.values(), *self._redesigns.values()]
