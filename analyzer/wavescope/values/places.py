"""Code that is ready to evaluate, and places in it."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property

from msgspec import Struct

from wavescope.program import SourceFile
from wavescope.syntax.text import Span, Text, line_starts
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
        stripped_starts, starts = self._line_starts
        number = min(max(bisect_right(stripped_starts, offset) - 1, 0), len(starts) - 2)
        line = self._text.string[starts[number] : starts[number + 1] - 1]
        return starts[number + 1] - 1 - len(line.lstrip()) + offset - stripped_starts[number]

    @cached_property
    def _line_starts(self) -> tuple[Sequence[int], Sequence[int]]:
        return line_starts(self.string), line_starts(self._text.string)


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
