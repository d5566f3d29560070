"""The places behind a count."""

from msgspec import Struct

MOST_OCCURRENCES = 1000  # kept of one name; a count may be higher


class Occurrence(Struct, kw_only=True, omit_defaults=True):
    """One use of a library, PTX statement, launch or call."""

    name: str  # of the symbol, instruction or callee
    path: str
    line: int
    end_line: int
    function: str = ""  # the name of the enclosing function or macro
    excerpt: str = ""  # the source of `line`
    continuation: list[str] = []  # the source of the next few lines, up to `end_line`
    guarded: bool = False  # no AMD build sees it
