"""What the words of build files mean: `rules/build.toml`."""

import re
from fnmatch import fnmatchcase
from functools import cache
from typing import Literal

from msgspec import Struct

from wavescope.knowledge.loading import load_toml


class Vocabulary(Struct, frozen=True, forbid_unknown_fields=True):
    amd: frozenset[str]
    nvidia: frozenset[str]
    backends: frozenset[str]
    switch_endings: frozenset[str]
    negations: frozenset[str]
    linux: dict[str, str]
    compilers: dict[str, Literal["amd", "nvidia"]]


class NvccFlag(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    names: tuple[str, ...]
    misread: tuple[str, ...] = ()
    example: str  # as a command line has it
    hip: str = ""  # empty: drop it
    note: str = ""


class BuildTable(Struct, frozen=True, forbid_unknown_fields=True):
    sources: tuple[str, ...]
    vocabulary: Vocabulary
    architecture_flags: tuple[str, ...]
    need_cxx17: tuple[str, ...]
    msbuild_switches: dict[str, str]
    flag: tuple[NvccFlag, ...]
    links: dict[str, tuple[str, ...]]


@cache
def build_table() -> BuildTable:
    return load_toml("build.toml", BuildTable)


def build_vocabulary() -> Vocabulary:
    return build_table().vocabulary


@cache
def nvcc_flags() -> dict[str, NvccFlag]:
    """By each spelling."""
    return {name: flag for flag in build_table().flag for name in (*flag.names, *flag.misread)}


@cache
def linked_library(link_name: str) -> str | None:
    """The id of the NVIDIA library that `cublas`, `CUDA::cublas_static` or `/lib/libcublas.so` links."""
    name = link_name.lower().rpartition("::")[2]
    if file := re.fullmatch(r"(?:.*/)?lib([\w-]+)\.(?:so|a)[.\d]*", name):
        name = file[1]
    name = name.removesuffix("_static")
    return next((id for id, globs in build_table().links.items() if any(fnmatchcase(name, g) for g in globs)), None)
