"""A project's own definitions of device functions that HIP has too."""

from collections.abc import Iterator

from wavescope.detectors.compile.selection import Reader, name_site
from wavescope.detectors.detection import Context, Detection, detector
from wavescope.knowledge.features import Provided, feature_table
from wavescope.knowledge.targets import within_releases
from wavescope.program import NVIDIA_DEVICE, Node
from wavescope.program.typing import Type
from wavescope.syntax import ir
from wavescope.syntax.outline import named_scope

RULE = "arch/duplicate-overload"

_PARAMETER = "template parameter"  # as the table has it


@detector(RULE)
def duplicate_overloads(context: Context) -> Iterator[Detection]:
    reader = context.shared(Reader)
    for provided in feature_table().provided:
        homes = (context.program.symbols.functions.get(name, {}) for name in provided.calls)
        nodes = (node for home in homes for nodes in home.values() for node in nodes)
        for node in nodes if within_releases(context.rocm, since=provided.since) else ():
            if _is_global(node, reader) and (signature := _shared_signature(node, provided, reader)) is not None:
                since = f" since ROCm {provided.since}" if provided.since else ""
                yield Detection(
                    rule=RULE,
                    message=f"HIP has its own `{node.name}({signature})`{since}",
                    sites=[name_site(node)],
                    fix=provided.fix,
                    confidence="medium" if provided.since else "high",
                    subject=node.name,
                )


def _is_global(node: Node, reader: Reader) -> bool:
    """In a namespace it is no second definition, but a call that finds both is ambiguous."""
    if not node.runs_on_device or node.file.external or node.facts.is_method:
        return False
    inside = named_scope(node.facts.scope)
    callers = reader.typing.callers(node) if node.facts.scope else []
    outside = (each for each in callers if not inside or not f"{each.facts.scope}::".startswith(f"{inside}::"))
    return not node.facts.scope or any(_calls_plainly(each, node, reader) for each in outside)


def _calls_plainly(caller: Node, node: Node, reader: Reader) -> bool:
    """Only a `using namespace` at file scope puts it beside HIP's; any other way to it hides HIP's."""
    opened = f"using namespace {named_scope(node.facts.scope)}"
    usings = (each for each in caller.file.facts.declarations if each.kind == "using" and not each.scope)
    if named_scope(node.facts.scope) and not any(caller.file.code.startswith(opened, each.start) for each in usings):
        return False
    for scope in reader.of(caller):
        for call in (each for each in scope.all(ir.Call) if each.callee.text == node.name):
            wanted = reader.typing.parameters(node, scope)[:1]
            if [reader.typing.type_of(each, scope) for each in call.arguments[:1]] == wanted:
                return True
    return False


def _shared_signature(node: Node, provided: Provided, reader: Reader) -> str | None:
    """One that the AMD build leaves out is read as nvcc does, to be listed as guarded."""
    scope = next(iter(reader.of(node)), None) or reader.scopes.function(node, NVIDIA_DEVICE)
    if scope is None or type(scope.root) is not ir.Function:
        return None
    types = reader.typing.parameters(node, scope)
    if len(scope.root.template) != any(each and each.is_parameter for each in types):
        return None
    written = ", ".join(map(_spelling, types))
    differs = any(each.is_reference or "volatile" in each.text for each in scope.root.parameters)
    return written.replace(_PARAMETER, "T") if written in provided.signatures() and not differs else None


def _spelling(of: Type | None) -> str:
    if of is None or (of.declared and not of.is_parameter):
        return "?"
    return (_PARAMETER if of.is_parameter else of.name) + "*" * len(of.levels)
