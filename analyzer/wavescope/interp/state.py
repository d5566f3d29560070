"""Which threads are running, under which conditions, and how to take back what they did."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from wavescope.interp.values import Local, Operand, Value, Vector
from wavescope.syntax.ir import Syntax


class OutOfSteps(Exception):
    pass


class Guard(NamedTuple):
    serial: int  # variables older than this depend on the condition when they are assigned
    tags: int
    at: Syntax
    holds: Vector | None = None  # in which threads, running or not, if they disagree


class Exit(Struct, eq=False):
    """Where threads wait after a `return`, `break`, `continue` or `goto`."""

    kind: str  # or a label
    serial: int
    frontier: int
    depth: int  # of the guards
    mask: Vector | None = None
    count: int = 0
    tags: int = 0
    values: list[tuple[Vector, Operand, Syntax]] = []  # what they return, and where


class State:
    def __init__(self) -> None:
        self.serial = 0
        self.start(1, 0)

    def start(self, threads: int, steps: int) -> None:
        self.size = self.count = threads
        self.mask: Vector = np.ones(threads, bool)
        self.first = 0  # a running thread
        self.frontier = 0  # older variables belong to waiting threads too, so an assignment must spare those
        self.guards: list[Guard] = []
        self.exits: list[Exit] = []
        self.calls: list[Syntax] = []
        self.statement: Syntax | None = None
        self.steps = 0
        self.most_steps = steps
        self.undo: list[tuple[Local, int, Value | None]] | None = None
        self.undo_below = 0

    def next_serial(self) -> int:
        self.serial += 1
        return self.serial

    def split(self, truth: Vector) -> tuple[Vector, int]:
        """The running threads for which a condition holds, and their number."""
        taken = truth if self.count == self.size else truth & self.mask
        return taken, int(np.count_nonzero(taken))

    def run_only(self, mask: Vector, count: int) -> None:
        self.mask, self.count = mask, count
        if not mask[self.first]:
            self.first = int(mask.argmax())

    def rejoin(self, frontier: int) -> None:
        """After a branch or an exit, given the frontier from before it."""
        for each in self.exits:
            if each.count and each.serial > frontier:
                frontier = each.serial
        self.frontier = frontier

    def open(self, kind: str) -> Exit:
        self.exits.append(opened := Exit(kind, self.serial + 1, self.frontier, len(self.guards)))
        return opened

    def wait(self, at: Exit, mask: Vector, count: int) -> None:
        at.mask = mask if at.mask is None else at.mask | mask
        at.count += count
        for guard in self.guards[at.depth :]:
            at.tags |= guard.tags
        self.frontier = max(self.frontier, at.serial)

    def leave(self, to: Exit) -> None:
        self.wait(to, self.mask, self.count)
        self.count = 0

    def close(self, opened: Exit) -> None:
        self.exits.remove(opened)
        if opened.mask is not None:
            self.run_only(opened.mask | self.mask if self.count else opened.mask, self.count + opened.count)
            self.rejoin(opened.frontier)

    def control_tags(self, serial: int = 0) -> int:
        """Of the conditions that decide whether this code runs, as far as they are younger than a variable."""
        tags = 0
        for guard in reversed(self.guards):
            if guard.serial <= serial:
                break
            tags |= guard.tags
        for each in self.exits:
            if each.tags and each.serial > serial:
                tags |= each.tags
        return tags

    @contextmanager
    def speculation(self) -> Iterator[None]:
        """Runs code that no thread would, and then takes back its assignments and jumps."""
        saved = self.mask, self.count, self.frontier, self.undo, self.undo_below
        exits = [(each, copy(each), len(each.values)) for each in self.exits]
        undo: list[tuple[Local, int, Value | None]] = []
        self.undo, self.undo_below = undo, self.serial + 1
        try:
            yield
        finally:
            for local, at, old in reversed(undo):
                if old is None:
                    local.slots.pop(at, None)
                else:
                    local.slots[at] = old
            for each, before, length in exits:
                each.mask, each.count, each.tags = before.mask, before.count, before.tags
                del each.values[length:]
            mask, count, self.frontier, self.undo, self.undo_below = saved
            self.run_only(mask, count)
