"""Math functions that CUDA has for the host too, and HIP for the device alone."""

from collections.abc import Iterator

from wavescope.detectors.compile.faults import Fault, detections
from wavescope.detectors.compile.selection import Reader, is_global_call
from wavescope.detectors.detection import Context, Detection, detector
from wavescope.knowledge.headers import is_foreign_header
from wavescope.knowledge.strictness import strictness
from wavescope.program import Node, SourceFile
from wavescope.program.flow import name_of
from wavescope.program.scopes import Scope
from wavescope.syntax import ir

RULE = "arch/device-call-on-host"


@detector(RULE)
def device_calls_on_host(context: Context) -> Iterator[Detection]:
    return detections(RULE, _faults(context.shared(Reader)))


def _faults(reader: Reader) -> Iterator[Fault]:
    formulas = strictness().device_only_math
    sites = (site for file in reader.files for name in formulas.keys() & file.names for site in file.find(name))
    for scope in reader.around(site for site in sites if not site.owner or _may_run_on_host(site.owner, reader)):
        for call in scope.all(ir.Call) if _is_host_code(scope, reader) else ():
            name = call.callee.text
            if name in formulas and _is_the_hosts(call, scope, reader):
                message = f"HIP has `{name}` only in device code"
                yield Fault(reader.site(call.callee), name, message, f"On the host, {formulas[name]}.")


def _may_run_on_host(node: Node, reader: Reader) -> bool:
    """One for both sides is compiled for the host only once host code calls it."""
    graph, found = reader.program.graph_for(reader.targets[0]), [node]
    for each in found:
        if each.kind == "host" or (each is node and node.kind == "macro"):
            return each is node or not _has_device_lambda(each)
        if each.kind == "macro" or each.facts.is_host_too:
            callers = (caller for caller in graph.callers(each) if not graph.callees(caller)[each].guessed)
            found += [caller for caller in callers if caller not in found and _may_mean(caller, each, reader)]
    return False


def _may_mean(caller: Node, callee: Node, reader: Reader) -> bool:
    """The call graph does not tell overloads apart by their types."""
    if caller.kind == "macro" or callee.kind == "macro" or callee.facts.is_method:
        return True
    calls = ((call, scope) for scope in reader.of(caller) for call in scope.all(ir.Call))
    return any(name_of(call) == callee.name and callee in reader.typing.callees(call, scope) for call, scope in calls)


def _has_device_lambda(node: Node) -> bool:
    return "__device__" in node.names


def _is_host_code(scope: Scope, reader: Reader) -> bool:
    node = scope.node
    if node is None or not node.runs_on_device:
        return True
    # Where both passes read the same text, there is only the device's scope.
    return scope is reader.of(node)[-1] and _may_run_on_host(node, reader)


def _is_the_hosts(call: ir.Call, scope: Scope, reader: Reader) -> bool:
    in_lambda = sum(type(each) is ir.Function for each in scope.ancestors(call)) > 1  # which may be the device's
    is_own = reader.program.defines(call.callee.text, scope.file, reader.targets[0])
    may_be_own = is_own or (scope.namespace and _lacks_a_header(scope.file, reader))
    return not in_lambda and not may_be_own and is_global_call(call, scope, reader)


def _lacks_a_header(file: SourceFile, reader: Reader) -> bool:
    """One of the project's, which may declare the name in the caller's namespace."""
    files = reader.program.visibility.included_by(file)
    includes = (pair for each in files for pair in zip(each.facts.includes, each.included, strict=True))
    missing = (include for include, found in includes if not found and not include.angled)
    return not all(is_foreign_header(include.header) for include in missing)
