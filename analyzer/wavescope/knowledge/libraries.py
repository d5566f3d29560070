"""NVIDIA's libraries and what replaces each: `rules/libraries.toml`."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Literal

from msgspec import Struct

from wavescope.knowledge.loading import load_toml
from wavescope.knowledge.targets import Feature, Version, within_releases
from wavescope.model import Confidence, Impact, Work

CORE_LIBRARIES = ("runtime", "driver")


class Gap(Struct, frozen=True, forbid_unknown_fields=True):
    """Missing names that are one problem with one fix."""

    title: str
    names: str
    advice: str
    work: Work = "rework"


class Caveat(Struct, frozen=True, forbid_unknown_fields=True):
    """Names that port by renaming and then behave differently."""

    names: str
    effect: str
    advice: str
    impact: Impact
    confidence: Confidence
    source: str
    without: Feature | None = None  # holds only for GPUs that lack this
    since: str = ""  # first ROCm release that it holds for


class ArgumentRule(Struct, frozen=True, eq=False, forbid_unknown_fields=True):
    """A form of argument that CUDA's call takes and HIP's does not."""

    places: dict[str, int]  # by call, from 0
    form: Literal["kernel", "location", "number"]
    effect: str
    advice: str
    source: str
    since: str = ""  # first ROCm release that refuses it
    before: str = ""  # first ROCm release that takes it
    mended_by_hipify: bool = False


class Library(Struct, frozen=True, eq=False, kw_only=True, forbid_unknown_fields=True):
    id: str
    name: str
    aliases: tuple[str, ...] = ()
    kind: Literal["same-api", "other-api"]  # whether the replacement mirrors the library
    host_only: bool = False  # no kernel can call it
    catalogued: bool = False  # whether `rules/catalogue/` lists its names
    replacement: str
    note: str
    names: str
    headers: dict[str, str]  # pattern, and HIP's header; empty where there is none
    members: dict[str, str] = {}  # by namespace: names that are taken for its own after `using namespace`
    rename: tuple[str, str] = ("", "")
    work: Work = "rework"
    since: str = ""  # first ROCm release that ships the replacement
    sources: tuple[str, ...] = ()
    counterparts: dict[str, str] = {}  # in an other-api library: the nearest call, by name without `_v2`
    rewrites: dict[str, str] = {}  # by call whose signature differs: how to write it for HIP
    argument: tuple[ArgumentRule, ...] = ()
    gap: tuple[Gap, ...] = ()
    caveat: tuple[Caveat, ...] = ()

    def gap_of(self, name: str) -> Gap | None:
        shared = _table().gap if self.id in CORE_LIBRARIES else ()
        return next((gap for gap in self.gap + shared if matches(gap.names, name)), None)

    def caveat_of(self, name: str, rocm: Version) -> Caveat | None:
        shared = _table().caveat if self.id in CORE_LIBRARIES else ()
        caveats = (caveat for caveat in self.caveat + shared if within_releases(rocm, caveat.since))
        return next((caveat for caveat in caveats if matches(caveat.names, name)), None)


class _Table(Struct, forbid_unknown_fields=True):
    prefixes: tuple[str, ...]
    library: tuple[Library, ...]
    gap: tuple[Gap, ...]
    caveat: tuple[Caveat, ...]


def shared_remarks() -> tuple[Gap | Caveat, ...]:
    """Those that hold for the runtime and the driver API."""
    return *_table().gap, *_table().caveat


@cache
def _table() -> _Table:
    return load_toml("libraries.toml", _Table)


def all_libraries() -> tuple[Library, ...]:
    return _table().library


def matches(pattern: str, name: str) -> bool:
    return _compiled(pattern).fullmatch(name) is not None


def matching(pattern: str, names: Iterable[str]) -> set[str]:
    return set(filter(_compiled(pattern).fullmatch, names))


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern.replace("\n", ""))


@cache
def _any_of(patterns: tuple[str, ...]) -> re.Pattern[str]:
    """One expression for all patterns; the group that matched is named after its pattern's index."""
    return _compiled("|".join(f"(?P<_{index}>{pattern})" for index, pattern in enumerate(patterns)))


@cache
def _name_pattern() -> re.Pattern[str]:
    return _any_of(tuple(library.names for library in all_libraries()))


@cache
def _headers() -> tuple[re.Pattern[str], list[tuple[Library, str]]]:
    rows = [(pattern, library, hip) for library in all_libraries() for pattern, hip in library.headers.items()]
    return _any_of(tuple(row[0] for row in rows)), [row[1:] for row in rows]


def library_of_name(name: str) -> Library | None:
    """The library whose naming scheme this name follows. That does not show that the library declares it."""
    match = _name_pattern().fullmatch(name)
    return all_libraries()[int(match.lastgroup[1:])] if match and match.lastgroup else None


def library_names(names: Iterable[str]) -> set[str]:
    """Those of many names that follow some library's naming scheme."""
    prefixes = _table().prefixes
    return set(filter(_name_pattern().fullmatch, [name for name in names if name.startswith(prefixes)]))


def library_of_header(header: str) -> tuple[Library, str] | None:
    """The library that ships this header, and HIP's header in its place."""
    pattern, owners = _headers()
    match = pattern.fullmatch(header)
    return owners[int(match.lastgroup[1:])] if match and match.lastgroup else None


def find_library(word: str) -> Library | None:
    """A library by id, name or alias, in any letter case."""
    spelling = word.lower()
    return next((lib for lib in all_libraries() if spelling in (lib.id, lib.name.lower(), *lib.aliases)), None)


@cache
def namespace_members() -> dict[str, str]:
    return {namespace: pattern for library in all_libraries() for namespace, pattern in library.members.items()}
