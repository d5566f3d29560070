"""Judges one call by its arguments, where HIP takes some of CUDA's forms and not others."""

from collections.abc import Callable

from msgspec import structs

from wavescope.detectors.detection import Context
from wavescope.detectors.reading import shared_flow, shared_places
from wavescope.knowledge.catalogue import ApiFact
from wavescope.program import Site
from wavescope.program.flow import Expression, Flow, name_of
from wavescope.syntax import ir

_DEEPEST_COPY = 8


def judge_call(site: Site, fact: ApiFact, context: Context) -> ApiFact:
    """The fact for this call alone: `differs` with the reason, or else `renamed`."""
    if not fact.argument and not fact.arguments:
        return fact
    if found := context.shared(shared_places).call_at(site):
        call, place = found
        if rule := fact.argument:
            is_refused = _FORMS[rule.form]
            given = map(place.beside, call.arguments[rule.places[fact.name] :][:1])
            if any(is_refused(each, context.shared(shared_flow)) for each in given):
                return structs.replace(fact, verdict="differs", note=rule.effect)
        is_open = "#" in call.text or any(
            type(each) is ir.Expansion or name_of(each) == "__VA_ARGS__" for each in call.arguments
        )
        if fact.arguments and call.arguments and not is_open and len(call.arguments) not in fact.arguments:
            return structs.replace(fact, argument=None)
    return structs.replace(fact, verdict="renamed", argument=None, note="")


def _is_location(value: Expression, flow: Flow) -> bool:
    variable = flow.variable(value)
    written = (variable.syntax.type, variable.syntax.value) if variable and type(variable.syntax) is ir.Variable else ()
    return type(value.syntax) is ir.Braces or "cudaMemLocation" in map(name_of, (value.syntax, *written))


def _is_number(value: Expression, flow: Flow) -> bool:
    """A call that only the HIP build sees was written against HIP's own header."""
    is_hidden = flow.program.preprocessor.is_hidden_from_nvidia
    if any(is_hidden(site.file, site.start) for site in flow.scopes.sites(value.syntax)):
        return False
    return "cudaMemLocation" not in value.scope.file.names and not _is_location(value, flow)


def _is_kernel(value: Expression, flow: Flow, depth: int = 0) -> bool:
    """Whether an expression is known to be a function or a pointer to one, and so no `void*`."""
    syntax = value.syntax
    if type(syntax) is ir.Unary and syntax.operator == "&":
        return _is_kernel(value.beside(syntax.operand), flow, depth)
    if type(syntax) is not ir.Name or depth > _DEEPEST_COPY:
        return False
    variable = flow.variable(value)
    if variable is None or type(declared := variable.syntax) is not ir.Variable:
        homes = flow.program.symbols.functions.get(syntax.name, {})
        return syntax.arguments is not None or any(node.kind == "kernel" for nodes in homes.values() for node in nodes)
    written = declared.type.element if type(declared.type) is ir.PointerType else declared.type
    if name_of(written) == "auto" and declared.value:
        return _is_kernel(Expression(declared.value, variable.scope), flow, depth + 1)
    of = flow.typing.type_of(written, variable.scope)
    is_function_pointer = f"(*{declared.name})(" in "".join(declared.text.replace("const", "").split())
    # A launcher that is a template over its kernel's type gets the kernel as it is.
    return is_function_pointer or bool(of and of.is_parameter)


_FORMS: dict[str, Callable[[Expression, Flow], bool]] = {
    "kernel": _is_kernel,
    "location": _is_location,
    "number": _is_number,
}
