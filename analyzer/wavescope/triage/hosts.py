"""Tells where a place in CUDA that was put together from strings is written."""

from bisect import bisect_right
from functools import cache

from wavescope.decoding import decode
from wavescope.discover import Tree
from wavescope.errors import WavescopeError
from wavescope.syntax.text import line_starts


class HostLines:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._text = cache(self._read)
        self._starts = cache(lambda path: line_starts(self._text(path)))
        self.lines = cache(lambda path: self._text(path).split("\n"))

    def holds(self, path: str) -> bool:
        return path in self._tree.embedded

    def _read(self, path: str) -> str:
        try:
            return self._tree.embedded[path].text if path in self._tree.embedded else decode(self._tree.read(path))
        except WavescopeError:
            return ""  # it has gone since it was read

    def position(self, path: str, line: int, column: int | None = None) -> tuple[str, int, int]:
        """The host's path, line and column. No column means the line's first word, and -1 its last character."""
        line = min(line, len(self.lines(path)))
        text = self.lines(path)[line - 1]
        index = (
            len(text) - len(text.lstrip()) if column is None else max(len(text) - 1, 0) if column < 0 else column - 1
        )
        host, offset = self._tree.embedded[path].origin(self._starts(path)[line - 1] + index)
        offset = min(offset, len(self._text(host)))
        number = bisect_right(self._starts(host), offset)
        return host, number, offset - self._starts(host)[number - 1] + 1
