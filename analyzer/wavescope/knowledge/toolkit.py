"""What the functions of the toolkits and of well-known libraries do: `rules/arch/toolkit.toml`."""

import re
from functools import cache, lru_cache
from typing import Literal

from msgspec import Struct

from wavescope.knowledge.loading import load_toml

Kind = Literal[
    "hints",
    "stops",
    "acting",
    "parallel",
    "barriers",
    "fences",
    "lane_numbers",
    "elections",
    "approximations",
    "dispatchers",
    "overloaded",
    "swaps",
    "comparing_swaps",
    "releases",
    "loads",
    "counters",
    "updates",
    "unit_numbers",
    "drops",
]
RuntimeKind = Literal["waits", "passive"]

_RUNTIME_PREFIXES = ("cuda", "hip", "cu")
_RUNTIME_NAME = re.compile(rf"(?:{'|'.join(_RUNTIME_PREFIXES)})([A-Z]\w*)")
_PTX_WORD = re.compile(r"[\w.%:]+")


class Rounding(Struct, forbid_unknown_fields=True):
    switch: str
    approximate: frozenset[str]
    has_plain_form: frozenset[str]
    products: frozenset[str]
    sums: frozenset[str]


class Cub(Struct, forbid_unknown_fields=True):
    namespaces: frozenset[str]
    collectives: frozenset[str]
    without_storage: frozenset[str]
    first_bit: dict[str, int]


class Toolkit(Struct, forbid_unknown_fields=True):
    sources: list[str]
    default_stack_bytes: int
    texture_pitch_bytes: int
    threads_per_axis: int
    blocks_on_nvidia: int
    names: dict[Kind, str]
    ptx: dict[Kind, str]
    runtime: dict[RuntimeKind, str]
    launches: dict[str, tuple[int, int, int]]
    callbacks: dict[str, int]
    unstaged_copies: dict[str, int]
    rounding: Rounding
    cub: Cub


@cache
def toolkit() -> Toolkit:
    return load_toml("arch/toolkit.toml", Toolkit)


def is_among(name: str, kind: Kind) -> bool:
    return _matches(toolkit().names[kind], name)


@lru_cache(maxsize=16)
def names_among(names: frozenset[str], kind: Kind) -> frozenset[str]:
    return frozenset(filter(re.compile(toolkit().names[kind], re.VERBOSE).fullmatch, names))


def ptx_has(template: str, kind: Kind) -> bool:
    return any(_matches(toolkit().ptx[kind], word) for word in _PTX_WORD.findall(_unescaped(template)))


def ptx_is_all(template: str, kind: Kind) -> bool:
    """Whether every instruction is of the kind, which holds for an empty template too."""
    instructions = (_PTX_WORD.search(re.sub(r"@!?\w+", "", each)) for each in _unescaped(template).split(";"))
    return all(_matches(toolkit().ptx[kind], each[0]) for each in instructions if each)


def runtime_name(name: str) -> str:
    """`Free` for `cudaFree` and `hipFree`; empty for any other name."""
    found = _RUNTIME_NAME.fullmatch(name)
    return found[1] if found else ""


def runtime_spellings(*names: str) -> list[str]:
    return [prefix + name for name in names for prefix in _RUNTIME_PREFIXES]


def is_runtime_call(name: str, kind: RuntimeKind) -> bool:
    return _matches(toolkit().runtime[kind], runtime_name(name))


@cache
def _matches(pattern: str, name: str) -> bool:
    return re.fullmatch(pattern, name, re.VERBOSE) is not None


def _unescaped(template: str) -> str:
    return re.sub(r"\\[nt]", " ", template)
