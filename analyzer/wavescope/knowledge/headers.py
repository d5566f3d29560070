"""Headers that are not the audited project's: `rules/headers.toml`."""

import re
from functools import cache

from msgspec import Struct

from wavescope.knowledge.libraries import library_of_header
from wavescope.knowledge.loading import load_toml


class ForeignHeaders(Struct, forbid_unknown_fields=True):
    sources: list[str]
    folders: list[str]
    names: str


@cache
def _pattern() -> re.Pattern[str]:
    table = load_toml("headers.toml", ForeignHeaders)
    return re.compile(rf"(.*/)?({'|'.join(table.folders)})/.+|{table.names}", re.VERBOSE)


def is_foreign_header(header: str) -> bool:
    """Whether the system, a GPU toolkit or a well-known library ships it."""
    return bool(library_of_header(header) or _pattern().fullmatch(header))
