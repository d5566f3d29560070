"""Follows an object of a library's type to its method calls, which name the library nowhere."""

import re
from collections.abc import Iterator
from functools import lru_cache

from wavescope.detectors.detection import Context
from wavescope.detectors.reading import shared_flow, shared_places
from wavescope.program import Node, Site
from wavescope.program.flow import Expression, name_of
from wavescope.program.scopes import Declaration
from wavescope.syntax import ir
from wavescope.syntax.brackets import closing_angle

_RECEIVER = re.compile(r"\b(\w++)\s*(?:\.|->)\s*(?:template\s+)?\w+\s*[(<]")
_NEXT_NAME = re.compile(r"(?:[\s*&>]|const\b)*+(\w+)")
_ASSIGNED_NAME = re.compile(r"\b(\w++)\s*[=({]\s*\Z")


def method_calls(use: Site, context: Context) -> Iterator[Site]:
    """The calls on the variable that `use` declares or initializes, and on those that such calls initialize."""
    flow, owner = context.shared(shared_flow), use.owner
    if owner is None or not _may_declare_a_receiver(use, owner):
        return
    last_word = use.spanning(use.end - len(use.code.split("::")[-1].split()[-1]), use.end)
    pending = list(filter(None, [context.shared(shared_places).at(last_word)]))
    seen: set[Declaration] = set()
    for origin in pending:
        variable = _variable(origin)
        if variable and variable not in seen:
            seen.add(variable)
            for name in flow.references(variable):
                method = name.beside(name.parent or ir.NOTHING)
                if type(method.syntax) is ir.Member and getattr(method.parent, "callee", None) is method.syntax:
                    pending.append(method)
                    yield from (site.as_role("use") for site in flow.sites(method.syntax)[:1])


def _may_declare_a_receiver(use: Site, owner: Node) -> bool:
    """By the tokens, so that most functions need not be parsed."""
    if not (receivers := _receivers_in(owner)):
        return False
    code = use.file.code
    after = max(closing_angle(code, use.end), use.end) if code.startswith("<", use.end) else use.end
    named = _NEXT_NAME.match(code, after), _ASSIGNED_NAME.search(code, max(use.start - 80, 0), use.start)
    return any(each[1] in receivers for each in named if each)


@lru_cache(maxsize=1)
def _receivers_in(function: Node) -> set[str]:
    return set(_RECEIVER.findall(function.file.code, function.start, function.end))


def _variable(place: Expression) -> Declaration | None:
    """The one whose type holds the place, or the `auto` one that is given the result of its call."""
    inner = place.syntax
    for outer in place.scope.ancestors(inner):
        if type(outer) is ir.Variable:
            is_deduced = name_of(getattr(outer.type, "element", outer.type)) == "auto"
            return Declaration(outer, place.scope) if inner is outer.type or is_deduced else None
        if not isinstance(outer, ir.Name | ir.PointerType) and getattr(outer, "callee", None) is not inner:
            break
        inner = outer
    return None
