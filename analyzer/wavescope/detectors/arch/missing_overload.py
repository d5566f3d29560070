"""Functions that HIP has for other types than CUDA."""

from collections.abc import Iterator

from wavescope.detectors.arch.tokens import is_code, listed
from wavescope.detectors.compile.faults import Fault, detections
from wavescope.detectors.compile.screening import first_argument_is_number
from wavescope.detectors.compile.selection import Reader
from wavescope.detectors.detection import Context, Detection, detector
from wavescope.knowledge.builtins import builtins
from wavescope.knowledge.features import Overload, feature_table
from wavescope.knowledge.targets import within_releases
from wavescope.program import Site
from wavescope.program.scopes import Scope
from wavescope.program.typing import Type
from wavescope.syntax import ir

RULE = "arch/missing-overload"

_SHUFFLES = ("shfl", "shfl_up", "shfl_down", "shfl_xor")


@detector(RULE)
def missing_overloads(context: Context) -> Iterator[Detection]:
    reader = context.shared(Reader)
    for overload in feature_table().overload:
        if within_releases(context.rocm, before=overload.before):
            yield from detections(RULE, (*_faults(overload, reader), *_in_unparsed_code(overload, reader)))
    if "cooperative_groups" in context.program.names:
        yield from detections(RULE, _group_shuffles(reader))


def _faults(overload: Overload, reader: Reader) -> Iterator[Fault]:
    sites = reader.program.occurrences(overload.calls)
    for scope in reader.around(site for site in sites if _may_fail(site, overload)):
        for call in scope.all(ir.Call):
            name = call.callee
            if type(name) is ir.Name and name.name in overload.calls and not name.qualifier and call.arguments:
                types = _types_passed(call, scope, reader)
                failing = {each for each in types if (each in overload.types) != overload.only}
                if failing and not _is_supplied(call, failing, overload, scope, reader):
                    is_sure = any(failing) if overload.only else types == failing
                    message = _message(name.name, overload, failing)
                    yield Fault(reader.site(name), name.name, message, overload.fix, "high" if is_sure else "medium")


def _may_fail(call: Site, overload: Overload) -> bool:
    return overload.only or not first_argument_is_number(call, but=overload.types)


def _group_shuffles(reader: Reader) -> Iterator[Fault]:
    """CUDA's groups shuffle any small object, and HIP's only numbers."""
    for scope in reader.naming(_SHUFFLES):
        for call in scope.all(ir.Call):
            method = call.callee
            if type(method) is ir.Member and method.name in _SHUFFLES and call.arguments:
                given = reader.typing.type_of(call.arguments[0], scope)
                is_own = reader.scopes.resolver.methods("", method.name, scope.file, scope.view)
                for of in () if is_own else filter(_is_aggregate, reader.typing.instances(given)):
                    message = f"HIP's groups have no `{method.name}` for `{_name(of)}`"
                    yield Fault(reader.site(method), method.name, message, "Shuffle each member by itself.")


def _is_aggregate(of: Type | None) -> bool:
    if of is None or of.levels:
        return False
    is_vector = builtins().vector(of.builtin)[1] > 1 and of.builtin not in ("half2", "bfloat162")
    return is_vector or (of.declared is not None and type(of.declared.syntax) is ir.Class)


def _message(name: str, overload: Overload, failing: set[str]) -> str:
    if overload.only:
        return f"HIP has `{name}` only for {listed(overload.types)}"
    return f"HIP has no `{name}` for {listed(sorted(failing))}"


def _types_passed(call: ir.Call, scope: Scope, reader: Reader) -> set[str]:
    """What the first argument is or points to; empty stands for unknown. A second one tells if the first does not."""
    first, *others = (reader.typing.type_of(each, scope) for each in call.arguments[:2])
    given = first or next(iter(others), None)
    return {_name(each) for each in reader.typing.instances(given and (given.element or given))}


def _name(of: Type | None) -> str:
    return of.name + of.levels if of else ""


def _is_supplied(call: ir.Call, types: set[str], overload: Overload, scope: Scope, reader: Reader) -> bool:
    for node in reader.typing.callees(call, scope):
        first = next(iter(reader.typing.parameters(node, scope)), None)
        if overload.only or node.facts.is_template or first is None or _name(first.element or first) in types:
            return True
    return False


def _in_unparsed_code(overload: Overload, reader: Reader) -> Iterator[Fault]:
    """Where nearly every type fails, the name alone is enough."""
    program = reader.program
    for site in filter(is_code, program.occurrences(overload.calls if overload.only else ())):
        owner = site.owner
        is_unread = owner and owner.kind != "macro" and not reader.of(owner)
        if is_unread and not program.defines(site.code, site.file, reader.targets[0]):
            yield Fault([site], site.code, _message(site.code, overload, set()), overload.fix, "medium")
