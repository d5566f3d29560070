"""Calls of host functions in code that HIP compiles for the device."""

from collections.abc import Iterator
from itertools import pairwise

from wavescope.detectors.compile.faults import Fault, detections
from wavescope.detectors.compile.selection import Reader
from wavescope.detectors.compile.spaces import head_words
from wavescope.detectors.detection import Context, Detection, detector
from wavescope.knowledge.device_calls import is_known_call
from wavescope.knowledge.strictness import strictness
from wavescope.program import NVIDIA_DEVICE, CallGraph, Node, Site, SourceFile, View
from wavescope.program.edges import is_constexpr
from wavescope.program.scopes import Scope
from wavescope.syntax import ir
from wavescope.syntax.words import identifiers

RULE = "arch/host-call-on-device"

_INLINE = ("inline", "__inline__", "__inline", "__forceinline__", "constexpr")
_ALSO_HIP = "Extend the test: `defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)`."


@detector(RULE)
def host_calls_on_device(context: Context) -> Iterator[Detection]:
    return detections(RULE, _faults(context.shared(Reader)))


def _faults(reader: Reader) -> Iterator[Fault]:
    graph = reader.program.graph_for(reader.targets[0])
    for node in (node for file in reader.files for node in file.functions if node.runs_on_device):
        if _may_call_host(node, reader) and _is_compiled(node, graph, reader):
            for scope in (each for each in reader.of(node) if each.view.device):
                for syntax, name, advice in _host_only(scope, reader):
                    if fault := _fault(syntax, name, advice, scope, reader):
                        yield fault


def _may_call_host(node: Node, reader: Reader) -> bool:
    """Spares parsing the many functions that name nothing of the host's."""
    graph, pasted = reader.program.graph, [node]
    for each in pasted:
        callees = graph.callees(each)
        if any(callee.kind == "host" and not is_constexpr(callee) for callee in callees):
            return True
        pasted += [callee for callee in callees if callee.kind == "macro" and callee not in pasted]
    if any(strictness().may_be_host_only(name) for each in pasted for name in each.names):
        return True
    calls = (call for each in pasted for part in each.facts.references for call in part.calls)
    return node.facts.is_host_too and any(_is_declared_for_host(call.name, node.file, reader) for call in calls)


def _is_declared_for_host(name: str, file: SourceFile, reader: Reader) -> bool:
    """A function of which the tree has only declarations, and those without any attribute or macro."""
    symbols = reader.program.symbols
    declared = symbols.declared(name, file) if name not in symbols.functions and not is_known_call(name) else []
    for home, facts in declared:
        head = identifiers(home.code[min(home.statement_start(facts.start), facts.start) : facts.body_start]) - {name}
        is_marked = any(word.isupper() or word.startswith("__") or word in reader.program.attributes for word in head)
        if facts.kind != "prototype" or is_marked or "constexpr" in head:
            return False
    return bool(declared)


def _is_compiled(node: Node, graph: CallGraph, reader: Reader) -> bool:
    """Clang compiles an inline function for the device only if a kernel needs it."""
    for kernel in graph.kernels_reaching(node):
        way = graph.path(kernel, node)
        if not any(graph.callees(caller)[callee].guessed for caller, callee in pairwise(way)):
            return True
    head = head_words(reader.program, node.file, node.start, node.facts.name_start, View(reader.targets[0], True))
    is_plain = not (node.facts.is_method or node.facts.is_template or node.facts.is_static)
    return is_plain and "__device__" in head and head.isdisjoint(_INLINE)


def _host_only(scope: Scope, reader: Reader) -> Iterator[tuple[ir.Syntax, str, str]]:
    """Each with its name, and with advice if nvcc takes it in device code."""
    table = strictness()
    yield from ((each, "throw", "") for each in scope.all(ir.Jump) if each.kind == "throw")
    for name in scope.all(ir.Name):
        is_std = name.qualifier is None or name.qualifier.text == "std"
        if is_std and name.name in table.host_objects and not reader.scopes.lookup(name, scope):
            yield name, name.name, ""
    for variable in scope.all(ir.Variable):
        of = variable.type
        is_local = not variable.is_reference and type(scope.parents.get(variable)) is not ir.Function
        if is_local and type(of) is ir.Name and getattr(of.qualifier, "name", "") == "std":
            yield from [(variable, f"std::{of.name}", "")] if of.name in table.host_types else ()
    for call in scope.all(ir.Call):
        callee, own = call.callee, reader.typing.callees(call, scope)
        if own:
            if all(node.kind == "host" and not is_constexpr(node) for node in own) and _is_only_the_trees(call):
                yield call, own[0].name, ""
        elif type(callee) is ir.Member:
            owner = reader.typing.object_of(callee, scope)
            if advice := table.host_only_in_hip.get(written := f"std::{owner and owner.builtin}::{callee.name}"):
                yield call, written, advice
        elif type(callee) is ir.Name and not reader.scopes.lookup(callee, scope):
            if advice := table.host_only_in_hip.get(callee.text):
                yield call, callee.text, advice
            elif table.is_host_call(callee.text) or _is_declared_for_host(callee.name, scope.file, reader):
                yield call, callee.name, ""


def _is_only_the_trees(call: ir.Call) -> bool:
    """A project's host function may be an overload of one that the toolkit has for the device."""
    return type(call.callee) is ir.Member or (type(call.callee) is ir.Name and not is_known_call(call.callee.name))


def _fault(syntax: ir.Syntax, name: str, advice: str, scope: Scope, reader: Reader) -> Fault | None:
    places = reader.scopes.sites(syntax)
    sites = reader.site(syntax)
    if _is_hidden_from_nvcc(places, reader) and (test := reader.selecting_test(syntax)):
        message = f"HIP does not define `{test[0]}`, so device code takes the branch that calls the host"
        used = [site.as_role("evidence", f"`{name}` is for the host only") for site in sites]
        return Fault([test[1], *used], test[0], message, _ALSO_HIP if test[0] == "__CUDA_ARCH__" else "")
    if any(type(each) is ir.If for each in scope.ancestors(syntax) if getattr(each, "is_constexpr", False)):
        return None
    if advice:
        return Fault(sites, name, f"`{name}` is for the host only in HIP", advice)
    # Where a function is for the device alone, nvcc would have refused the call: we have misread something.
    if scope.node and scope.node.facts.is_host_too and not _is_hidden_from_nvcc(places, reader):
        message = f"a function that is compiled for the device calls `{name}`, which is for the host only"
        return Fault(sites, name, message, confidence="medium")
    return None


def _is_hidden_from_nvcc(places: list[Site], reader: Reader) -> bool:
    return not all(reader.sees(site.file, site.start, NVIDIA_DEVICE) for site in places)
