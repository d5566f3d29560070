"""Cuts the work into pieces for one person each.

A piece is one family of causes in one function, file or folder. Which of these it is depends on that place's work
alone, so a piece keeps its id while others are done or added.
"""

import hashlib
from collections.abc import Iterator, Sequence
from posixpath import dirname

from msgspec import Struct

from wavescope.effort.batches import Batch, grouped, lines_of
from wavescope.model import StepKind

REWRITE = "rewrite"

# In lines. At the default pace a day is 30.
_OWN_FILE = 30  # from here a file is a piece of its own
_OWN_FUNCTION = 100
_LARGEST = 300  # but a function is never cut


class Step(Struct, eq=False):
    id: str
    kind: StepKind
    family: str
    optional: str
    batches: list[Batch]


def cut_steps(batches: Sequence[Batch]) -> Iterator[Step]:
    for (kind, family, optional), members in grouped(batches, _Sorter(batches).sort_of).items():
        for place, piece in _pieces(members) if kind == "edit" else [("", members)]:
            identity = "\0".join((family, optional, place)).encode(errors="backslashreplace")
            yield Step(hashlib.blake2b(identity, digest_size=5).hexdigest(), kind, family, optional, piece)


class _Sorter:
    """A rewrite takes along the other edits in its functions, and those of the same cause in its file."""

    def __init__(self, batches: Sequence[Batch]) -> None:
        self._has_backend = any(each.kind == "backend" for each in batches)
        self._functions = {(each.place.function, each.optional) for each in batches if each.kind == "redesign"}
        rewrites = (each for each in batches if each.cause.work == "rewrite")
        self._topics = {(each.place.path, each.cause.topic, each.optional) for each in rewrites}

    def sort_of(self, batch: Batch) -> tuple[StepKind, str, str]:
        (path, _, function), cause, optional = batch.place, batch.cause, batch.optional
        if batch.is_fixable:
            return "fix", "fix", optional
        if batch.kind in ("backend", "header", "unseen"):
            return "setup", batch.kind, ""
        if self._has_backend and cause.category == "build" and not optional:
            return "setup", "backend", ""
        is_rewrite = (function, optional) in self._functions or (path, cause.topic, optional) in self._topics
        return "edit", REWRITE if is_rewrite else cause.family, optional


def _pieces(batches: list[Batch]) -> Iterator[tuple[str, list[Batch]]]:
    for folder, in_folder in grouped(batches, lambda each: dirname(each.place.path)).items():
        small: dict[str, list[Batch]] = {}
        for path, in_file in grouped(in_folder, lambda each: each.place.path).items():
            if lines_of(in_file) < _OWN_FILE:
                small[path] = in_file
            else:
                yield from _pieces_of_file(path, in_file)
        yield from _pooled(f"{folder}/", dict(sorted(small.items())))


def _pieces_of_file(path: str, batches: list[Batch]) -> Iterator[tuple[str, list[Batch]]]:
    in_order = sorted(batches, key=lambda each: each.place)
    small: dict[str, list[Batch]] = {}
    for function, in_function in grouped(in_order, lambda each: each.place.function).items():
        if function and lines_of(in_function) >= _OWN_FUNCTION:
            yield function, in_function
        else:
            small[function] = in_function
    yield from _pooled(path, small)


def _pooled(place: str, parts: dict[str, list[Batch]]) -> Iterator[tuple[str, list[Batch]]]:
    """As one piece; if that is too large, as several that are named after their first part."""
    pools: list[tuple[str, list[Batch]]] = []
    room = 0.0
    for name, batches in parts.items():
        if not pools or lines_of(batches) > room:
            pools.append((f"{place}\0{name}", []))
            room = _LARGEST
        pools[-1][1].extend(batches)
        room -= lines_of(batches)
    yield from [(place, pools[0][1])] if len(pools) == 1 else pools
