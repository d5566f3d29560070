"""Strings that remember where each character was written, through literals, joins and templates."""

import re
import string
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from wavescope import limits

HOLE = re.compile("\0([^\0\1]*)\1")  # a part that is not known, with the source that should give it
NOWHERE = -1

_FILE_SHIFT = 32
_MOST_PIECES = 40_000
_OPENING = re.compile(r"""(?:\s|\\\n|\#[^\n]*)*+([a-zA-Z]{0,2})('''|\"\"\"|'|")""")
_ESCAPE = re.compile(r"\\(?:[0-7]{1,3}|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|N\{[^}]*\}|.)", re.DOTALL)
_ESCAPED = {"\n": "", "n": "\n", "t": "\t", "\\": "\\", "'": "'", '"': '"', **dict.fromkeys("rabfvxuUN01234567", " ")}
_SPECIAL = re.compile(r"""[\\'"{}]""")
_IN_FIELD = re.compile(r"""'''.*?'''|\"\"\".*?\"\"\"|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|!=|[][(){}:!]""", re.DOTALL)
_MARGIN = re.compile(r"^[ \t]*(?=\S)", re.MULTILINE)

# The placeholders of each kind of template. `name` is empty for the next positional argument.
BRACES = re.compile(r"(?P<twice>\{\{|\}\})|\{(?P<name>[^{}:!]*)[^{}]*\}")
PERCENT = re.compile(r"(?P<twice>%%)|%(?:\((?P<name>\w+)\))?[-#0 +]*\d*(?:\.\d+)?[sdiufegrx]")
DOLLAR = re.compile(rf"(?P<twice>\$\$)|\$(\{{)?(?P<name>{string.Template.idpattern})(?(2)\}})", re.IGNORECASE)
JINJA = re.compile(r"\{\{-?\s*(?P<name>.*?)\s*-?\}\}|(?P<twice>(?!))|\{%.*?%\}", re.DOTALL)


class Text(str):
    """Compares as the string that it is. Its places are worked out only if they are asked for."""

    _locate: Callable[[], Sequence[int]]

    def __new__(cls, characters: str, locate: Callable[[], Sequence[int]] | None = None) -> "Text":
        text = super().__new__(cls, characters)
        text._locate = locate or (lambda: [NOWHERE] * len(characters))
        return text

    @cached_property
    def places(self) -> Sequence[int]:
        """For each character; see `place`."""
        return self._locate()

    @property
    def is_whole(self) -> bool:
        return "\0" not in self

    def cut(self, start: int, end: int | None = None) -> "Text":
        return Text(self[start:end], lambda: self.places[start:end])

    def standing_in(self, characters: str, index: int) -> "Text":
        """Another string, all of which counts as written where this one has `index`."""
        return Text(characters, lambda: [self.places[index]] * len(characters))


class Field(NamedTuple):
    """The expression between the braces of an f-string."""

    source: str
    offset: int


def place(file_number: int, offset: int) -> int:
    return file_number << _FILE_SHIFT | offset


def file_and_offset(packed: int) -> tuple[int, int]:
    return divmod(packed, 1 << _FILE_SHIFT)


def hole(source: str) -> str:
    return f"\0{' '.join(source.split())[:60]}\1"


def written_at(characters: str, where: int) -> Text:
    return Text(characters, lambda: [where] * len(characters))


def _too_long() -> Text:
    return Text(hole(f"more than {limits.MAX_STRING_CHARACTERS:,} characters"))


def joined(parts: Iterable[Text]) -> Text:
    pieces = list(parts)
    if sum(map(len, pieces)) > limits.MAX_STRING_CHARACTERS:
        return _too_long()
    return Text("".join(pieces), lambda: [each for piece in pieces for each in piece.places])


def read_literal(source: str, start: int, end: int, file_number: int) -> Iterator[Text | Field]:
    """The parts of a run of adjacent literals."""

    def verbatim(first: int, last: int) -> Text:
        return Text(source[first:last], lambda: range(place(file_number, first), place(file_number, last)))

    at = start
    while opening := _OPENING.match(source, at, end):
        prefix, quote, at = opening[1].lower(), opening[2], opening.end()
        is_formatted, copied = "f" in prefix or "t" in prefix, at
        while (special := _SPECIAL.search(source, at, end)) and not source.startswith(quote, at := special.start()):
            found, resume = list[Text | Field](), at + 1
            if special[0] == "\\" and (escape := _ESCAPE.match(source, at)) and escape[0][1] not in "{}":
                resume = at + 2 if "r" in prefix else escape.end()
                if "r" not in prefix and escape[0][1] in _ESCAPED:
                    found = [written_at(_ESCAPED[escape[0][1]], place(file_number, at))]
            elif is_formatted and source.startswith(("{{", "}}"), at):
                found, resume = [verbatim(at, at + 1)], at + 2
            elif is_formatted and special[0] == "{":
                expression_end, resume = _field_end(source, at + 1, end)
                found = [Field(source[at + 1 : expression_end], at + 1)]
            if found:
                yield from (verbatim(copied, at), *found)
                copied = resume
            at = resume
        yield verbatim(copied, at if special else end)
        at = at + len(quote) if special else end


def _field_end(source: str, start: int, end: int) -> tuple[int, int]:
    """Where the expression ends, and where the field does."""
    depth, expression_end = 0, 0
    for token in _IN_FIELD.finditer(source, start, end):
        if not depth and token[0] in (":", "!", "}"):
            expression_end = expression_end or token.start()
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if depth < 0:
            return expression_end or token.start(), token.end()
    return end, end


def filled(template: Text, placeholders: re.Pattern[str], value_of: Callable[[str | int], str | None]) -> Text:
    """What fills a placeholder on one line counts as written there; longer pieces keep their own places."""
    pieces, copied, position, added = list[Text](), 0, 0, 0
    for found in placeholders.finditer(template):
        if len(pieces) > _MOST_PIECES:
            return Text(hole(f"more than {_MOST_PIECES // 2:,} placeholders"))
        pieces.append(template.cut(copied, found.start() + bool(found["twice"])))
        copied = found.end()
        if not found["twice"]:
            name = found["name"] or ""
            value = None if found[0].startswith("{%") else value_of(int(name) if name.isdecimal() else name or position)
            position, added = position + (not name), added + len(value or "")
            if added > limits.MAX_STRING_CHARACTERS:
                return _too_long()
            pieces.append(inserted(hole(name or found[0]) if value is None else value, template, found.start()))
    return joined([*pieces, template.cut(copied)])


def inserted(value: str, into: Text, index: int) -> Text:
    return value if is_code(value) and isinstance(value, Text) else into.standing_in(value, index)


def is_code(value: str) -> bool:
    """As opposed to a name, a type or a number."""
    return any(mark in value for mark in ";({\n")


def replaced(text: Text, old: str, new: str) -> Text:
    placeholders = re.compile(rf"(?P<twice>(?!))|(?P<name>){re.escape(old)}")
    return filled(text, placeholders, lambda _: new) if old and old in text else text


def dedented(text: Text) -> Text:
    margin = min((len(found[0]) for found in _MARGIN.finditer(text)), default=0)
    return filled(text, re.compile(rf"(?P<twice>(?!))|(?P<name>)^[ \t]{{{margin}}}", re.MULTILINE), lambda _: "")
