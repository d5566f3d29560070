"""Code that is ready to evaluate, and places in it."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate

from msgspec import Struct

from wavescope.program import SourceFile
from wavescope.syntax.text import Span, Text
from wavescope.values.ir import Expr


class Source:
    """Expanded text, with its lines stripped: half of it is indentation and blanked comments, which slow the parser."""

    def __init__(self, text: Text) -> None:
        self._text = text
        self.string = "\n".join(map(str.strip, text.string.split("\n")))

    def locate(self, start: int, end: int) -> tuple[Span, tuple[Span, ...]]:
        """Where a range of `string` was written, and the macro uses that lead there."""
        first = self._unstripped(start)
        return self._text.locate(first, self._unstripped(end - 1) + 1 if end > start else first)

    def _unstripped(self, offset: int) -> int:
        stripped_starts, line_starts, lines = self._lines
        number = min(max(bisect_right(stripped_starts, offset) - 1, 0), len(lines) - 1)
        indentation = len(lines[number]) - len(lines[number].lstrip())
        return line_starts[number] + indentation + offset - stripped_starts[number]

    @cached_property
    def _lines(self) -> tuple[Sequence[int], Sequence[int], Sequence[str]]:
        lines = self._text.string.split("\n")
        return _starts(self.string.split("\n")), _starts(lines), lines


def _starts(lines: Sequence[str]) -> list[int]:
    return list(accumulate([len(line) + 1 for line in lines], initial=0))


class Code(Struct, eq=False):
    file: SourceFile
    source: Source
    root: Expr
    shift: int = 0  # of `root`'s offsets from those of `source`
    error_at: int | None = None  # the first syntax error


class Place(Struct, frozen=True, gc=False):
    code: Code
    start: int
    end: int

    @property
    def text(self) -> str:
        """The code here, with macros expanded."""
        return self.code.source.string[self.start - self.code.shift : self.end - self.code.shift]

    @property
    def written(self) -> str:
        """The same on one line."""
        return " ".join(self.text.split())
