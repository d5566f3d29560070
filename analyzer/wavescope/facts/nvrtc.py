"""Puts together the CUDA that a C++ file holds in string literals, for NVRTC."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from wavescope import limits
from wavescope.discover.embedded import KERNEL, LAST_WORD, Embedded, with_names
from wavescope.syntax.masking import mask

_IN_A_LITERAL = re.compile(rb'"[^"\n]{0,200}__global__|R"\w{0,16}\(')
_RAW_OPENING = re.compile(r'"(\w{0,16})\((?=.*\)\1"\Z)', re.DOTALL)
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "\n": ""}
_BETWEEN = re.compile(r"[\s\\)]*+(?:s|sv)?\s*(?:(?:\+|<<)(?P<term>[^;{}]*?)(?:\+|<<)?)?[\s\\]*(?:u8)?R?")
_CONTINUED = re.compile(r"\)?\s*;\s*\w+\s*(?:\+=|<<|\.append\()\s*R?")
_NAMED = re.compile(r"(\w+)\s*(?:\[\s*\])?\s*[=({]\s*(?:std::string\s*\(\s*)?R?\Z")
_PREFIXED = re.compile(r"[=(]\s*(?:std::string\s*\(\s*)?(\w+)\s*\)?\s*\+\s*R?\Z")
_CONSTANT = re.compile(r"(?:const(?:expr)? [\w ]{0,40}\b(\w+) *= *|#define +(\w+) +)(\d+)\s*[;\n]")
_FORMAT_FIELD = re.compile(r"%[sd]|\$\{\w+\}|@\w+@")


def may_embed(data: bytes) -> bool:
    data = data.replace(b"\0", b"") if data[:2] in (b"\xff\xfe", b"\xfe\xff") else data
    return b"__global__" in data and bool(_IN_A_LITERAL.search(data))


def embedded_in_cpp(path: str, text: str) -> list[Embedded]:
    """Literals that stand side by side, or are joined with `+`, `<<` or `+=`."""
    masked = mask(text)
    groups = list(_groups(masked.code, masked.strings))
    named = {found[1]: group for group in groups if (found := _NAMED.search(_before(masked.code, group[0][0])))}
    sources = []
    for group in groups:
        if any("__global__" in literal for _, literal in group):
            source = Embedded(host=path)
            if (prefix := _PREFIXED.search(_before(masked.code, group[0][0]))) and prefix[1] in named:
                _assemble(source, named[prefix[1]], masked.code, {})
            _assemble(source, group, masked.code, named)
            if KERNEL.search(source.text):
                sources.append(source)
    return with_names(sources)


_Group = list[tuple[int, str]]


def _before(code: str, offset: int) -> str:
    return code[max(offset - 100, 0) : offset]


def _groups(code: str, strings: dict[int, str]) -> Iterator[_Group]:
    group: _Group = []
    for start, literal in sorted(strings.items()):
        end = group[-1][0] + len(group[-1][1]) if group else 0
        if group and (
            start - end > 500 or not (_BETWEEN.fullmatch(code, end, start) or _CONTINUED.fullmatch(code, end, start))
        ):
            yield group
            group = []
        group.append((start, literal))
    yield from filter(None, [group])


def _assemble(source: Embedded, group: _Group, code: str, named: dict[str, _Group]) -> None:
    for (start, literal), following in pairwise([*group, (0, "")]):
        if len(source.text) + len(literal) > limits.MAX_STRING_CHARACTERS:
            source.add_hole(f"more than {limits.MAX_STRING_CHARACTERS:,} characters", source.host, start)
            return
        _add_literal(source, start, literal, code[start - 1 : start] == "R")
        between = _BETWEEN.fullmatch(code, start + len(literal), following[0]) if following[1] else None
        if between and (term := (between["term"] or "").strip()):
            _add_term(source, term, between.start("term"), code, named)


def _add_term(source: Embedded, term: str, offset: int, code: str, named: dict[str, _Group]) -> None:
    word = found[1] if (found := LAST_WORD.search(term)) else ""
    number = word if word.isdecimal() else _constants(code).get(word)
    if word in named:
        _assemble(source, named[word], code, {})
    elif number:
        source.add(number, source.host, offset, advances=False)
    else:
        source.add_hole(term, source.host, offset)


@lru_cache(maxsize=1)
def _constants(code: str) -> dict[str, str]:
    return {typed or defined: number for typed, defined, number in _CONSTANT.findall(code)}


def _add_literal(source: Embedded, start: int, literal: str, is_raw: bool) -> None:
    raw = _RAW_OPENING.match(literal) if is_raw else None
    copied, end = (raw.end(), len(literal) - raw.end()) if raw else (1, len(literal) - 1)
    special = _FORMAT_FIELD if raw else re.compile(f"{_ESCAPE.pattern}|{_FORMAT_FIELD.pattern}", re.DOTALL)
    for found in special.finditer(literal, copied, end):
        if found[0][0] == "%" and "printf" in literal[: found.start()].rpartition("\n")[2]:
            continue  # the kernel's own
        source.add(literal[copied : found.start()], source.host, start + copied)
        copied = found.end()
        if found[0][0] == "\\":
            source.add(_ESCAPED.get(found[1], found[1]), source.host, start + found.start(), advances=False)
        else:
            source.add_hole(found[0], source.host, start + found.start())
    source.add(literal[copied:end], source.host, start + copied)
