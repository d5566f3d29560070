"""What `wavescope fix` writes: `rules/fixes/`."""

import re
from functools import cache

from msgspec import Struct, structs

from wavescope.knowledge.loading import load_toml

_HEADER_FILES = ("warp", "intrinsics", "groups", "ptx_helpers")  # a piece may only use those before it


class Piece(Struct, frozen=True, forbid_unknown_fields=True):
    """One definition of the generated header."""

    name: str  # also how a later run sees that the header has it
    amd: str
    nvidia: str = ""
    replaces: str = ""  # the CUDA name that sources give up for it
    since: str = ""  # the first ROCm release that this form is for
    before: str = ""
    result: str = ""  # a return type that leaves other types to the project's own overloads, if it has any
    needs: tuple[str, ...] = ()  # the pieces that it uses without naming them
    overload: bool = False  # of a function that HIP has, so code that names it need not mean this
    each: tuple[tuple[str, ...], ...] = ()  # one piece for each row, with its cells in place of `$1`, `$2`, ...


class Topic(Struct, frozen=True, forbid_unknown_fields=True):
    """Pieces that stand under one comment and one `#if`."""

    comment: str
    piece: tuple[Piece, ...]
    directive: str = "#ifdef __HIP__"
    includes: tuple[str, ...] = ("hip/hip_runtime.h",)
    gives_way: bool = False  # its functions become templates, which yield to HIP's or the project's of the same name


class _HeaderFile(Struct, forbid_unknown_fields=True):
    sources: list[str]
    topic: list[Topic]


class Instruction(Struct, frozen=True, forbid_unknown_fields=True):
    """`rules/fixes/ptx.toml` explains the fields."""

    match: str
    code: str
    types: str = ""
    lanes: bool = False


class PtxTable(Struct, forbid_unknown_fields=True):
    sources: list[str]
    types: dict[str, str]
    words: dict[str, str]
    registers: dict[str, str]
    instructions: list[Instruction]


class HeaderSwap(Struct, frozen=True, forbid_unknown_fields=True):
    """`rules/fixes/sources.toml` explains the fields."""

    match: str
    include: str = ""


class SourceTable(Struct, forbid_unknown_fields=True):
    sources: list[str]
    foreign_folders: frozenset[str]
    wave_names: str
    not_confinable: frozenset[str]
    matrix_subjects: frozenset[str]
    other_meaning: frozenset[str]
    take_void: frozenset[str]
    class_defaults: dict[str, list[str]]
    overloads: dict[str, dict[str, str]]
    calls: dict[str, tuple[str, int]]
    groups: dict[str, str]
    spellings: dict[str, str]
    aliases: dict[str, str]
    judgement: dict[str, str]
    header: list[HeaderSwap]


def _rows(piece: Piece) -> list[Piece]:
    def filled(text: str, row: tuple[str, ...]) -> str:
        return re.sub(r"\$(\d)", lambda cell: row[int(cell[1]) - 1], text).strip("\n")

    fields = ("name", "amd", "nvidia", "replaces")
    return [
        structs.replace(piece, each=(), **{field: filled(getattr(piece, field), row) for field in fields})
        for row in piece.each or [()]
    ]


@cache
def topics() -> list[Topic]:
    found = (topic for name in _HEADER_FILES for topic in load_toml(f"fixes/{name}.toml", _HeaderFile).topic)
    return [structs.replace(topic, piece=tuple(row for each in topic.piece for row in _rows(each))) for topic in found]


@cache
def piece_names() -> frozenset[str]:
    return frozenset(piece.name for topic in topics() for piece in topic.piece)


@cache
def renames() -> dict[str, str]:
    """The header's name for each CUDA name that sources give up."""
    return {piece.replaces: piece.name for topic in topics() for piece in topic.piece if piece.replaces}


@cache
def ptx_table() -> PtxTable:
    return load_toml("fixes/ptx.toml", PtxTable)


@cache
def source_table() -> SourceTable:
    return load_toml("fixes/sources.toml", SourceTable)
