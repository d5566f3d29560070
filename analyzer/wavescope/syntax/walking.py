"""Goes through the IR without knowing each kind of node."""

from collections.abc import Iterator

from msgspec.structs import astuple

from wavescope.syntax import ir
from wavescope.syntax.ir import NOTHING, Syntax

_PLACE = len(Syntax.__struct_fields__)
KINDS = frozenset(each for each in vars(ir).values() if isinstance(each, type) and issubclass(each, Syntax))


def children(syntax: Syntax) -> list[Syntax]:
    """In the order of the node's fields, which is that of the source but for template parameters and results."""
    found: list[Syntax] = []
    for value in astuple(syntax)[_PLACE:]:
        if type(value) in KINDS:
            if value is not NOTHING:
                found.append(value)
        elif value and type(value) in (list, tuple):
            found += [each for each in value if type(each) in KINDS and each is not NOTHING]
    return found


def walk(syntax: Syntax) -> Iterator[Syntax]:
    """A node and all below it, each before its parts."""
    pending = [syntax]
    while pending:
        yield (current := pending.pop())
        pending += reversed(children(current))
