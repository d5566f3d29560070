"""Takes an `asm` statement apart, once its macros are expanded."""

import re
from functools import lru_cache
from typing import NamedTuple

from wavescope.detectors.ptx.assembly import HOLE

KEYWORDS = frozenset({"asm", "__asm", "__asm__"})

_STRING = r'R"(?P<fence>[^()\\\s"]{0,16})\((?P<raw>(?s:.*?))\)(?P=fence)"|"(?P<plain>(?:[^"\\]++|\\(?s:.))*+)"'
_OPENING = re.compile(r"\w+(?:\s+\w+){0,3}\s*\(")  # the keyword and its qualifiers, which may be macros
_SIMPLE_OPERAND = r'"(?P<constraint>[=+&\w]++)"\s*+\([^()"]*+\)'  # as one token, since a statement may have hundreds
_TOKEN = re.compile(rf"{_SIMPLE_OPERAND}|{_STRING}|\w+|[():]")
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_ESCAPED = {"n": "\n", "r": "\n", "t": " ", "\n": ""}
_OPERAND_SECTIONS = (1, 2)  # outputs and inputs; the template is before them and the clobbers after


class Template(NamedTuple):
    text: str  # with a HOLE for each part that is not a string
    constraints: str  # of all operands, joined


_shared_template = lru_cache(maxsize=4096)(Template)  # generated code repeats a few, many times over


def keyword_positions(source: str) -> list[int]:
    return [token.start() for token in _TOKEN.finditer(source) if token[0] in KEYWORDS]


def opening_bracket(source: str, keyword: int) -> int | None:
    opening = _OPENING.match(source, keyword)
    return opening.end() - 1 if opening else None


def read_template(source: str, keyword: int = 0) -> Template | None:
    """The statement whose keyword stands at this position; None if no bracket follows it."""
    opening = opening_bracket(source, keyword)
    if opening is None:
        return None
    text, constraints, depth, section = [], [], 0, 0
    for token in _TOKEN.finditer(source, opening):
        if token["constraint"]:
            constraints.append(token["constraint"])
        elif token[0] in "()":
            depth += 1 if token[0] == "(" else -1
            if not depth:
                break
        elif depth > 1:
            continue
        elif token[0] == ":":
            section += 1
        elif not section:
            text.append(_contents(token) if token[0].endswith('"') else HOLE)
        elif section in _OPERAND_SECTIONS and token[0].endswith('"'):
            constraints.append(_contents(token))
    return _shared_template("".join(text), "".join(constraints))


def _contents(literal: re.Match[str]) -> str:
    if literal["raw"] is not None:
        return literal["raw"]
    return _ESCAPE.sub(lambda escape: _ESCAPED.get(escape[1], escape[1]), literal["plain"])
