"""Which files a file can see through `#include`."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from wavescope.facts.includes import shared_folders
from wavescope.program.source import SourceFile

T = TypeVar("T")


def reach(
    starts: Iterable[SourceFile], neighbours: Callable[[SourceFile], Iterable[SourceFile | None]]
) -> list[SourceFile]:
    """Nearest first."""
    found = list(starts)
    seen = set(found)
    for file in found:
        for neighbour in neighbours(file):
            if neighbour and neighbour not in seen:
                seen.add(neighbour)
                found.append(neighbour)
    return found


class Visibility:
    def __init__(self) -> None:
        self._distances: dict[SourceFile, dict[SourceFile, int]] = {}
        self._included: dict[SourceFile, dict[SourceFile, int]] = {}

    def included_by(self, file: SourceFile) -> dict[SourceFile, int]:
        """The file and all that it includes, ranked from the nearest."""
        if file not in self._included:
            self._included[file] = {each: rank for rank, each in enumerate(reach([file], lambda each: each.included))}
        return self._included[file]

    def seen_from(self, file: SourceFile) -> dict[SourceFile, int]:
        """Those, and after them what its includers see: a header may lean on what was defined before it."""
        if file not in self._distances:
            ranks = self.included_by(file)
            if file.includers:
                beyond = reach(reach([file], lambda each: each.includers), lambda each: each.included)
                ranks = dict.fromkeys(beyond, len(ranks)) | ranks
            self._distances[file] = ranks
        return self._distances[file]

    def visible(self, file: SourceFile, by_file: dict[SourceFile, list[T]]) -> list[T]:
        """The entries that `file` includes, nearest first; failing that, those that its includers see."""
        ranks = self.included_by(file)
        homes = by_file.keys() & ranks.keys() or by_file.keys() & (ranks := self.seen_from(file)).keys()
        if len(homes) < 2:
            return by_file[homes.pop()].copy() if homes else []
        return [entry for home in sorted(homes, key=lambda home: (ranks[home], home.path)) for entry in by_file[home]]


def nearest(file: SourceFile, homes: Iterable[SourceFile]) -> list[SourceFile]:
    """Of files that `file` does not include, those closest to it in the tree."""
    closeness = {home: shared_folders(file.path, home.path) for home in homes}
    best = max(closeness.values(), default=0)
    return [home for home, shared in closeness.items() if shared == best]
