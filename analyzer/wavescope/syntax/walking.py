"""Goes through the IR without knowing each kind of node."""

from collections.abc import Iterator

from wavescope.syntax.ir import NOTHING, Syntax

_PLACE = len(Syntax.__struct_fields__)


def children(syntax: Syntax) -> list[Syntax]:
    """In the order of the node's fields, which is that of the source but for template parameters and results."""
    found: list[Syntax] = []
    for name in syntax.__struct_fields__[_PLACE:]:
        value = getattr(syntax, name)
        if isinstance(value, Syntax):
            found.append(value)
        elif type(value) in (list, tuple):
            found += (each for each in value if isinstance(each, Syntax))
    return [each for each in found if each is not NOTHING]


def walk(syntax: Syntax) -> Iterator[Syntax]:
    """A node and all below it, each before its parts."""
    pending = [syntax]
    while pending:
        yield (current := pending.pop())
        pending += reversed(children(current))
