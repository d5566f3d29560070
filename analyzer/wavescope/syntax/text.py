"""A string that is put together from pieces of files, and remembers where each was written."""

from array import array
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from msgspec import Struct

from wavescope.model import Role


def line_starts(string: str) -> Sequence[int]:
    """And where one more line would start."""
    return array("I", accumulate([len(line) + 1 for line in string.split("\n")], initial=0))


class Span(Struct, array_like=True, frozen=True, gc=False):
    """A range of a file's text. Once the files are linked it becomes a `Site`, which holds the file itself."""

    path: str
    start: int
    end: int
    role: Role = "edit"
    label: str = ""


class _Origin(Struct, frozen=True, gc=False):
    path: str
    offset: int  # in that file
    uses: tuple[Span, ...]  # the macro uses that brought it here, outermost first


class Text(Struct, eq=False, gc=False):
    """Either one piece of a file, or ranges of other texts. Few places are ever looked up, so ranges are not copied."""

    string: str = ""
    origin: _Origin | None = None
    positions: list[int] = []  # at which the ranges start in `string`
    ranges: list[tuple["Text", int]] = []  # each with its start in that text

    @classmethod
    def at(cls, string: str, path: str, offset: int, uses: tuple[Span, ...] = ()) -> "Text":
        return cls(string, _Origin(path, offset, uses))

    def append(self, other: "Text", start: int = 0, end: int | None = None) -> None:
        self.append_instead(other.string[start:end], other, start)

    def append_instead(self, added: str, other: "Text", start: int) -> None:
        """Add a string that counts as written where `other` has `start`."""
        if added:
            self.positions.append(len(self.string))
            self.ranges.append((other, start))
            string, self.string = self.string, ""  # with one reference left, `+=` need not copy
            string += added
            self.string = string

    def slice(self, start: int, end: int) -> "Text":
        return Text(self.string[start:end], None, [0], [(self, start)])

    def locate(self, start: int, end: int) -> tuple[Span, tuple[Span, ...]]:
        """Where a range was written, and the macro uses that lead there."""
        first, last = self._origin_of(start), self._origin_of(max(end - 1, start))
        depth = 0  # of the innermost macro that holds both ends
        while depth < min(len(first.uses), len(last.uses)) and first.uses[depth] == last.uses[depth]:
            depth += 1
        head = first.uses[depth] if depth < len(first.uses) else Span(first.path, first.offset, first.offset + 1)
        tail = last.uses[depth] if depth < len(last.uses) else Span(last.path, last.offset, last.offset + 1)
        finish = max(head.end, tail.end) if head.path == tail.path else head.end
        return Span(head.path, head.start, finish), first.uses[:depth]

    def _origin_of(self, position: int) -> _Origin:
        text = self
        while text.origin is None:
            index = max(bisect_right(text.positions, position) - 1, 0)
            position += text.ranges[index][1] - text.positions[index]
            text = text.ranges[index][0]
        return _Origin(text.origin.path, text.origin.offset + position, text.origin.uses)
