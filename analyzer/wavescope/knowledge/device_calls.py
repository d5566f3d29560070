"""What device code may call without the tree defining it: `rules/device_calls.toml`."""

import re
from functools import cache

from msgspec import Struct

from wavescope.knowledge.libraries import library_of_name
from wavescope.knowledge.loading import load_toml


class KnownNamespaces(Struct, forbid_unknown_fields=True):
    listed: frozenset[str]
    open: frozenset[str]
    by_argument: frozenset[str]


class _Table(Struct, forbid_unknown_fields=True):
    sources: list[str]
    names: dict[str, str]
    namespaces: KnownNamespaces


@cache
def _table() -> _Table:
    return load_toml("device_calls.toml", _Table)


@cache
def _names() -> re.Pattern[str]:
    return re.compile("|".join(_table().names.values()), re.VERBOSE)


def known_namespaces() -> KnownNamespaces:
    return _table().namespaces


def is_known_call(name: str) -> bool:
    return bool(_names().fullmatch(name) or library_of_name(name))


def is_known_namespace(name: str) -> bool:
    return name in known_namespaces().listed or name in known_namespaces().open or bool(library_of_name(name))
