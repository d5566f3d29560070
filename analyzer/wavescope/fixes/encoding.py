"""Makes edits of a file's text in its bytes, so that all other bytes stay as they are."""

import codecs
import re
from bisect import bisect_left
from collections.abc import Iterable
from typing import Protocol

from wavescope.decoding import decode, encoding_of
from wavescope.errors import WavescopeError
from wavescope.syntax.masking import without_comments

# These codecs would write a mark of their own before each piece.
_BYTE_ORDERS = {
    "utf_16": {codecs.BOM_UTF16_LE: "utf_16_le", codecs.BOM_UTF16_BE: "utf_16_be"},
    "utf_32": {codecs.BOM_UTF32_LE: "utf_32_le", codecs.BOM_UTF32_BE: "utf_32_be"},
}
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
    """The offsets are those of `decode(data)`."""
    mark = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
    encoding = encoding_of(data[len(mark) :])
    for each, ordered in _BYTE_ORDERS.get(encoding, {}).items():
        if data.startswith(each):
            mark, encoding = each, ordered
    try:
        result = mark + _spliced(data[len(mark) :], encoding, changes)
    except UnicodeError as error:
        raise WavescopeError(f"it cannot be edited as {encoding}") from error
    # Two code pages may read the result equally well, so only the code is compared.
    if _code(decode(result)) != _code(edited_text(decode(data), changes)):
        raise WavescopeError(f"it cannot be edited as {encoding}")
    return result


def _code(text: str) -> str:
    return re.sub(r"[^!-~\n]", "", without_comments(text))


def _spliced(data: bytes, encoding: str, changes: list[Change]) -> bytes:
    raw = data.decode(encoding)
    # Each CRLF is one character of the text; these are its offsets there.
    pairs = [found.start() - count for count, found in enumerate(re.finditer("\r\n", raw))]
    parts: list[bytes] = []
    character = byte = 0
    for change in changes:
        start, end = (offset + bisect_left(pairs, offset) for offset in (change.start, change.end))
        kept, dropped = (len(each.encode(encoding)) for each in (raw[character:start], raw[start:end]))
        line_end = _LINE_END.search(raw, start) or _LINE_END.search(raw)
        parts += data[byte : byte + kept], change.text.replace("\n", line_end[0] if line_end else "\n").encode(encoding)
        character, byte = end, byte + kept + dropped
    return b"".join(parts) + data[byte:]
