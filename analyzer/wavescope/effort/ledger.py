"""Collects charges so that each line is paid for once, however many findings touch it."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Literal, NamedTuple

from msgspec import Struct

from wavescope.knowledge.effort import Weight
from wavescope.model import TIERS, Basis, Category, Tier, Work
from wavescope.program import Node

Goal = Literal["build", "correct", "fast"]


class Cause(NamedTuple):
    """Why code has to change."""

    topic: str  # such as a rule's title
    category: Category
    goal: Goal
    work: Work
    fingerprint: str = ""


class Task(Struct, eq=False):
    """One line to edit, or the rest of a function to redesign. Each of its kernels waits for it."""

    path: str
    owner: Node | None
    cause: Cause  # the dearest
    lines: float
    basis: Basis
    kernels: frozenset[str] = frozenset()  # shared between tasks, of which a large tree has a million
    causes: tuple[Cause, ...] = ()

    def add_kernels(self, kernels: frozenset[str]) -> None:
        if kernels is not self.kernels and not kernels <= self.kernels:
            self.kernels = kernels if self.kernels <= kernels else self.kernels | kernels


class Ledger:
    def __init__(self, redesign_share: float) -> None:
        self._redesign_share = redesign_share
        self._edits: dict[tuple[str, int], Task] = {}
        self._redesigns: dict[Node, Task] = {}
        self._waiting: dict[Tier, set[str]] = {tier: set() for tier in TIERS}

    def edit(
        self, path: str, line: int, owner: Node | None, weight: Weight, cause: Cause, kernels: frozenset[str]
    ) -> None:
        task = self._edits.get((path, line))
        if task is None:
            task = self._edits[path, line] = Task(path, owner, cause, weight.lines, weight.basis)
        elif weight.lines > task.lines:
            task.cause, task.lines, task.basis = cause, weight.lines, weight.basis
        self._record(task, cause, kernels)

    def redesign(self, node: Node, cause: Cause, kernels: frozenset[str]) -> None:
        if node not in self._redesigns:
            lines = self._redesign_share * code_lines(node)
            self._redesigns[node] = Task(node.file.path, node, cause, lines, "judgement")
        self._record(self._redesigns[node], cause, kernels)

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
            if redesign := self._redesigns.get(edit.owner) if edit.owner else None:
                redesign.lines = max(redesign.lines - self._redesign_share, 0.0)
                edit.lines = max(edit.lines, self._redesign_share)
                edit.add_kernels(redesign.kernels)
        return [*self._edits.values(), *self._redesigns.values()]


def code_lines(node: Node) -> int:
    """Without comments, blank lines and lines that hold only braces."""
    return sum(bool(line.strip(" \t{};\\")) for line in node.file.code[node.start : node.end].split("\n"))
