"""The types, constants and functions that code takes from its toolkit and libraries: `rules/language.toml`."""

from functools import cache

from msgspec import Struct

from wavescope.knowledge.loading import load_toml


class Language(Struct, forbid_unknown_fields=True):
    sources: list[str]
    arrays: frozenset[str]
    same_type: frozenset[str]
    integral_constants: frozenset[str]
    stops: frozenset[str]
    check_pattern: str
    check_comparisons: dict[str, str]
    signed: dict[int, list[str]]
    unsigned: dict[int, list[str]]
    floating: dict[int, list[str]]
    vectors: dict[str, tuple[str, int]]
    constants: dict[str, tuple[str, int | float]]


@cache
def language() -> Language:
    return load_toml("language.toml", Language)
