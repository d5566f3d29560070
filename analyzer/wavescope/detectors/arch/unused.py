"""Device functions that nothing in the AMD build can come to."""

from wavescope.knowledge.targets import Target
from wavescope.knowledge.toolkit import is_among
from wavescope.program import Node, View
from wavescope.program.flow import Flow, name_of
from wavescope.program.symbols import class_of
from wavescope.syntax import ir
from wavescope.syntax.walking import walk


def is_unused(function: Node, flow: Flow, target: Target) -> bool:
    """A tree without kernels is a library, whose callers are elsewhere."""
    program = flow.program
    if function.kind != "device" or not program.kernels:
        return False
    import networkx

    callers = networkx.ancestors(program.graph_for(target).digraph, function)
    users = [each for each in callers if program.is_built(each, target)]
    if not any(each.kind in ("kernel", "host") or _is_called_unnamed(each) for each in (function, *users)):
        return True
    return _is_for_an_absent_type(function, users, flow, target)


def _is_called_unnamed(function: Node) -> bool:
    return function.name.startswith(("operator", "~")) or function.name == class_of(function)


def _is_for_an_absent_type(function: Node, users: list[Node], flow: Flow, target: Target) -> bool:
    """Whether it is a specialization for a type that neither its callers nor any declaration names."""
    program, scope = flow.program, flow.scopes.function(function, View(target, True))
    if not scope or type(scope.root) is not ir.Function or scope.root.template or not function.facts.is_template:
        return False
    if any(each.kind == "kernel" and each.facts.is_template and not program.graph.launches(each) for each in users):
        return False  # its types are chosen outside the tree
    written = scope.root.specialization or [each.type for each in scope.root.parameters if each.type]
    named = {name.strip("_").lower() for user in users for name in user.names if user.name != function.name}
    for word in {name_of(part) for each in written for part in walk(each)} - {""}:
        is_declared = any(site.owner is None for site in program.occurrences([word]))
        if not is_declared and not any(word.strip("_").lower() in name for name in named):
            return not any(each.kind == "host" and _takes_its_types_from_outside(each, flow) for each in users)
    return False


def _takes_its_types_from_outside(launcher: Node, flow: Flow) -> bool:
    """A library's dispatch macro, or a caller of a template, may give it any."""
    program = flow.program
    dispatches = any(is_among(name, "dispatchers") for name in launcher.names)
    return dispatches or (launcher.facts.is_template and not program.graph.callers(launcher))
