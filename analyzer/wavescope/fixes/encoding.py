"""Makes edits of a file's text in its bytes, so that all other bytes stay as they are."""

import codecs
import re
from bisect import bisect_left
from collections.abc import Iterable
from typing import Protocol

from wavescope.decoding import decode
from wavescope.errors import WavescopeError

_MARKED = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF8, "utf-8"),
)
_UNMARKED = ("utf-8", "utf-16-le", "utf-16-be", "latin-1", "gb18030", "cp932")
_LINE_END = re.compile(r"\r\n?|\n")


class Change(Protocol):
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...
    @property
    def text(self) -> str: ...


def edited_text(text: str, changes: Iterable[Change], start: int = 0, end: int | None = None) -> str:
    """`text[start:end]` with the changes, which lie in that range, in order, and do not overlap."""
    parts: list[str] = []
    for change in changes:
        parts += text[start : change.start], change.text
        start = change.end
    return "".join(parts) + text[start:end]


def edited_bytes(data: bytes, changes: list[Change]) -> bytes:
    """The offsets are those of `decode(data)`. An encoding is right if the result reads as the edited text does."""
    text = decode(data)
    wanted = edited_text(text, changes)
    marked = [(len(mark), name) for mark, name in _MARKED if data.startswith(mark)]
    for skipped, encoding in marked or [(0, name) for name in _UNMARKED]:
        try:
            result = data[:skipped] + _spliced(data[skipped:], encoding, changes)
            if decode(result) == wanted:
                return result
        except (UnicodeError, WavescopeError):
            continue
    raise WavescopeError("its encoding cannot be kept")


def _spliced(data: bytes, encoding: str, changes: list[Change]) -> bytes:
    errors = "surrogateescape" if encoding == "utf-8" else "strict"
    raw = data.decode(encoding, errors)
    # Each CRLF is one character of the text; these are its offsets there.
    pairs = [found.start() - count for count, found in enumerate(re.finditer("\r\n", raw))]
    parts: list[bytes] = []
    character = byte = 0
    for change in changes:
        start, end = (offset + bisect_left(pairs, offset) for offset in (change.start, change.end))
        kept, dropped = (len(each.encode(encoding, errors)) for each in (raw[character:start], raw[start:end]))
        line_end = _LINE_END.search(raw, start) or _LINE_END.search(raw)
        parts += data[byte : byte + kept], change.text.replace("\n", line_end[0] if line_end else "\n").encode(encoding)
        character, byte = end, byte + kept + dropped
    return b"".join(parts) + data[byte:]
