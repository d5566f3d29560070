"""What nvcc and CUDA's headers allow and clang and HIP's headers do not: `rules/strictness.toml`."""

import re
from functools import cache, cached_property

from msgspec import Struct

from wavescope.knowledge.loading import load_toml


class Field(Struct, frozen=True, forbid_unknown_fields=True):
    of: str
    names: tuple[str, ...]
    fix: str
    left_cuda: bool = False  # so that code reads it only for old toolkits


class Distinct(Struct, forbid_unknown_fields=True):
    subject: str
    between: str
    words: list[str]  # of which code that has such a value names one
    conversions: list[tuple[str, str]]  # from and to
    fix: str
    other_side: str = ""  # a pattern that such a function also holds
    arguments: dict[str, tuple[int, str]] = {}  # the place and the type of one that a toolkit's function takes


class ImpliedHeader(Struct, frozen=True, forbid_unknown_fields=True):
    header: str
    names: tuple[str, ...]
    brought_by: tuple[str, ...]  # of `standard_headers`
    is_in_std: bool = False  # HIP's headers do declare the names there


class Strictness(Struct, forbid_unknown_fields=True, dict=True):
    sources: list[str]
    vector_operators: list[str]
    constructed_types: frozenset[str]
    host_calls: frozenset[str]
    host_algorithms: frozenset[str]
    host_macros: str
    host_types: frozenset[str]
    host_objects: frozenset[str]
    standard_headers: list[str]
    host_only_in_hip: dict[str, str]
    device_only_math: dict[str, str]
    merged: dict[str, str]
    field: list[Field]
    distinct: list[Distinct]
    implied_header: list[ImpliedHeader]

    @cached_property
    def _host_macros(self) -> re.Pattern[str]:
        return re.compile(self.host_macros)

    @cached_property
    def _host_words(self) -> frozenset[str]:
        names = (name.rpartition("::")[2] for name in self.host_only_in_hip)
        return self.host_objects.union(["throw"], names, self.host_calls, self.host_algorithms, self.host_types)

    def is_host_call(self, written: str) -> bool:
        name = written.removeprefix("std::")
        is_algorithm = name != written and name in self.host_algorithms
        return is_algorithm or name in self.host_calls or self._host_macros.fullmatch(name) is not None

    def may_be_host_only(self, word: str) -> bool:
        return word in self._host_words or self._host_macros.fullmatch(word) is not None


@cache
def strictness() -> Strictness:
    return load_toml("strictness.toml", Strictness)
