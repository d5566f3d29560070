"""CUDA that a file holds in strings, as a source of its own."""

import re
from bisect import bisect_right

from msgspec import Struct

KERNEL = re.compile(r"__global__\b[^;{}]{0,300}?([\w\0\1]+)\s*\(([^;{}()]*)\)\s*\{")
LAST_WORD = re.compile(r"(\w+)\W*\Z")


class Run(Struct, array_like=True, frozen=True):
    """From a position of the text on, where it was written."""

    position: int
    path: str
    offset: int
    advances: bool  # or else all of it stands for that one place


class Embedded(Struct, kw_only=True):
    host: str
    name: str = ""  # tells it from the host's other sources
    text: str = ""
    runs: list[Run] = []
    holes: list[tuple[int, str]] = []  # the position and the source of each part that is not known
    is_launched_by_host: bool = False  # its launchers only copy the grid, block and arguments of launches in Python
    guard: str = ""  # what keeps every target away from it

    @property
    def path(self) -> str:
        """Under which it is audited."""
        return f"{self.host}#{self.name}.cu"

    def add(self, text: str, path: str, offset: int, *, advances: bool = True) -> None:
        if text:
            self.runs.append(Run(len(self.text), path, offset, advances))
            self.text += text

    def add_hole(self, source: str, path: str, offset: int) -> None:
        """A name stands in for it, which fits wherever a type or a number would."""
        self.holes.append((len(self.text), source))
        word = LAST_WORD.search(source)
        self.add(f"{word[1] if word and word[1].isidentifier() else 'part'}_", path, offset, advances=False)

    def origin(self, position: int) -> tuple[str, int]:
        run = self.runs[max(bisect_right(self.runs, position, key=lambda each: each.position) - 1, 0)]
        return run.path, run.offset + (position - run.position) * run.advances


def with_names(sources: list[Embedded]) -> list[Embedded]:
    """Each after its first kernel, which stays the same when another string is added."""
    taken = set()
    for source in sources:
        first = source.name = found[1] if (found := KERNEL.search(source.text)) else "source"
        count = 1
        while source.path in taken:
            source.name = f"{first}-{(count := count + 1)}"
        taken.add(source.path)
    return sources
