"""Ties the names in one function or declaration to what it declares itself."""

from typing import Any, NamedTuple

from wavescope.syntax import ir
from wavescope.syntax.walking import children

Declaring = ir.Variable | ir.Alias | ir.Class | ir.Enum

_DECLARES = frozenset((ir.Variable, ir.Alias, ir.Class, ir.Enum))
_OPENS_SCOPE = frozenset((ir.Block, ir.Loop, ir.RangeLoop, ir.If, ir.Switch, ir.Function, ir.Class))


class Binding(NamedTuple):
    parents: dict[ir.Syntax, ir.Syntax]
    locals: dict[ir.Syntax, Declaring]  # by the name that stands for each


def bind(root: ir.Syntax) -> Binding:
    parents, found = binding = Binding({}, {})
    pending: list[tuple[Any, dict[str, Declaring]]] = [(root, {})]
    while pending:
        syntax, names = pending.pop()
        if (kind := type(syntax)) is ir.Name:
            if syntax.qualifier is None:
                if syntax.name in names:
                    found[syntax] = names[syntax.name]
                if not syntax.arguments:
                    continue
        elif kind is ir.Literal:
            continue
        elif kind in _DECLARES or kind in _OPENS_SCOPE:
            names = _names_inside(syntax, names)
        parts = []
        for part in children(syntax):
            if part not in parents:  # the declarators of one declaration share the node of their type
                parents[part] = syntax
                parts.append((part, names))
        pending += parts[::-1]
    return binding


def _names_inside(syntax: ir.Syntax, names: dict[str, Declaring]) -> dict[str, Declaring]:
    """Declares the node in `names`. Template parameters and members are known before they are written."""
    _declare(syntax, names)
    template = getattr(syntax, "template", ())
    if not template and type(syntax) not in _OPENS_SCOPE:
        return names
    inner = names.copy()
    for early in (*template, *(syntax.members if type(syntax) is ir.Class else ())):
        _declare(early, inner)
    return inner


def _declare(syntax: ir.Syntax, names: dict[str, Declaring]) -> None:
    if isinstance(syntax, Declaring):
        names.update(dict.fromkeys(declared_names(syntax), syntax))


def declared_names(syntax: Declaring) -> list[str]:
    """An enumerator stands for its enumeration, and a structured binding for the whole."""
    if isinstance(syntax, ir.Enum):
        return [syntax.name, *(each.name for each in syntax.members)]
    return [syntax.name, *syntax.bindings] if isinstance(syntax, ir.Variable) else [syntax.name]
