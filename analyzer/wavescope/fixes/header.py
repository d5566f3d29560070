"""The text of the generated header. A later run only adds to its end, so what a user wrote in it stays."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import cache

from wavescope.knowledge.fixes import Piece, Topic, topics
from wavescope.knowledge.targets import Version, within_releases
from wavescope.syntax.masking import without_comments
from wavescope.syntax.words import identifiers

MARK = "Written by `wavescope fix`"

_OPENING = f"""\
// What this project's CUDA code needs to build for AMD GPUs too. {MARK}.
// Edit it as you like: a later run only adds what is missing, at the end.
#pragma once
"""
_LOCAL = re.compile(
    r"(?:class |(?!return)\b\w+[*&>]? |, )(?!(?:const|void|unsigned|long|int|true|false)\b)([A-Za-z]+)(?= = |[,)>]| :)"
)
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


@cache
def _forms(rocm: Version) -> dict[str, Piece]:
    pieces = (piece for topic in topics() for piece in topic.piece)
    return {piece.name: piece for piece in pieces if within_releases(rocm, since=piece.since, before=piece.before)}


@cache
def with_helpers(name: str, rocm: Version) -> frozenset[str]:
    """A piece, and all that it needs. Pieces only use earlier ones, so this ends."""
    piece = _forms(rocm)[name]
    return frozenset({name}).union(
        *(with_helpers(each, rocm) for each in {*pieces_named(piece.amd), *piece.needs} - {name})
    )


def addition(
    header: str, wanted: Iterable[str], rocm: Version, macros: Collection[str] = (), functions: Collection[str] = ()
) -> str:
    """What to append to a header, which may be empty, for it to hold the pieces beside the project's own names."""
    forms = _forms(rocm)
    needed = {each for name in wanted if not defines(header, name) for each in with_helpers(name, rocm)}
    missing = {name for name in needed if not defines(header, name)}
    blocks = []
    for topic in topics():
        if chosen := [piece for piece in topic.piece if piece.name in missing and forms[piece.name] is piece]:
            blocks.append("\n".join(["", *_lines(topic, chosen, macros, functions), ""]))
    start = _OPENING if not header else "" if header.endswith("\n") else "\n"
    return start + "".join(blocks) if blocks else ""


def _lines(topic: Topic, pieces: list[Piece], macros: Collection[str], functions: Collection[str]) -> Iterator[str]:
    yield from (f"// {line}" for line in topic.comment.strip().splitlines())
    if topic.gives_way and any(_FUNCTION.search(piece.amd) for piece in pieces):
        yield "// As templates they give way to a function of the same name, in a later HIP or in this project."
    yield topic.directive
    yield from (f"#include <{name}>" for name in topic.includes)
    is_long = bool(topic.includes)
    for piece in pieces:
        code = _FUNCTION.sub("template <class = void> ", piece.amd) if topic.gives_way else piece.amd
        if piece.result and (piece.name in functions or piece.replaces in functions):
            code = code.replace(") {\n", f")\n    -> {piece.result} {{\n", 1)
        for word in sorted(word for word in set(_LOCAL.findall(without_comments(code))) if word in macros):
            code = re.sub(rf"(?<![.>\w]){word}\b", f"{word}_", code)  # or the project's macro would replace it
        if piece.name in macros:
            code = f"#ifndef {piece.name}\n{code}\n#endif"
        if is_long or (piece is not pieces[0] and "\n" in code):
            yield ""
        yield code
        is_long = "\n" in code
    if on_nvidia := [piece.nvidia for piece in pieces if piece.nvidia]:
        yield from ("#else", *on_nvidia)
    yield "#endif"
