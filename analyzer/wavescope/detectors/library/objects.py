"""Follows an object of a library's type to its method calls, which name the library nowhere."""

from collections.abc import Iterator

from wavescope.detectors.detection import Context
from wavescope.detectors.reading import shared_flow, shared_places
from wavescope.program import Site
from wavescope.program.flow import Expression, name_of
from wavescope.program.scopes import Declaration
from wavescope.syntax import ir


def method_calls(use: Site, context: Context) -> Iterator[Site]:
    """The calls on the variable that `use` declares or initializes, and on those that such calls initialize."""
    flow, owner = context.shared(shared_flow), use.owner
    if owner is None or not any(call.style == "member" for part in owner.facts.references for call in part.calls):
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
