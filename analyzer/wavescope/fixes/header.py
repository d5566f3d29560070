"""The text of the generated header. A later run only adds to its end, so what a user wrote in it stays."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import cache

from wavescope.knowledge.fixes import Piece, Topic, piece_names, topics
from wavescope.knowledge.targets import Version, within_releases
from wavescope.syntax.masking import without_comments
from wavescope.syntax.words import identifiers

MARK = "Written by `wavescope fix`"

_OPENING = f"""\
// What this project's CUDA code needs to build for AMD GPUs too. {MARK}.
// Edit it as you like: a later run only adds what is missing, at the end.
#pragma once
"""
_FUNCTION = re.compile(r"^(?<!>\n)(?=__device__ inline)", re.MULTILINE)


def pieces_named(code: str) -> set[str]:
    return identifiers(without_comments(code)) & _implied()


@cache
def _implied() -> frozenset[str]:
    return frozenset(piece.name for topic in topics() for piece in topic.piece if not piece.overload)


def defines(header: str, name: str) -> bool:
    """Whether a header has a piece, as it was written or as its user has edited it."""
    if not name.isidentifier():
        return name in header
    definition = (
        rf"^(?:#\s*define\s+|(?:template\b.*?\s)?using\s+|typedef\b.*?\s|(?=\w)[^(=\n]*(?:= void>[^(=\n]*)?\s){name}\b"
    )
    return name in header and bool(re.search(definition, without_comments(header), re.MULTILINE))


def addition(header: str, wanted: Iterable[str], rocm: Version, macros: Collection[str]) -> str:
    """What to append to a header, which may be empty, for it to hold the pieces. `macros` are the project's own."""
    forms = {
        piece.name: piece
        for topic in topics()
        for piece in topic.piece
        if within_releases(rocm, since=piece.since, before=piece.before)
    }
    missing: set[str] = set()
    pending = list(wanted)
    while pending:
        if (name := pending.pop()) not in missing and not defines(header, name):
            assert name in piece_names(), name
            missing.add(name)
            pending += [*pieces_named(forms[name].amd), *forms[name].needs]
    blocks = []
    for topic in topics():
        if chosen := [piece for piece in topic.piece if piece.name in missing and forms[piece.name] is piece]:
            blocks.append("\n".join(["", *_lines(topic, chosen, macros), ""]))
    start = _OPENING if not header else "" if header.endswith("\n") else "\n"
    return start + "".join(blocks) if blocks else ""


def _lines(topic: Topic, pieces: list[Piece], macros: Collection[str]) -> Iterator[str]:
    yield from (f"// {line}" for line in topic.comment.strip().splitlines())
    if topic.gives_way and any(_FUNCTION.search(piece.amd) for piece in pieces):
        yield "// As templates they give way to a function of the same name, in a later HIP or in this project."
    yield topic.directive
    yield from (f"#include <{name}>" for name in topic.includes)
    is_long = bool(topic.includes)
    for piece in pieces:
        code = _FUNCTION.sub("template <class = void> ", piece.amd) if topic.gives_way else piece.amd
        if piece.name in macros:
            code = f"#ifndef {piece.name}\n{code}\n#endif"
        if is_long or (piece is not pieces[0] and "\n" in code):
            yield ""
        yield code
        is_long = "\n" in code
    if on_nvidia := [piece.nvidia for piece in pieces if piece.nvidia]:
        yield from ("#else", *on_nvidia)
    yield "#endif"
