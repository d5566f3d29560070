"""Functions that HIP has for other types than CUDA."""

from collections.abc import Iterator

from wavescope.detectors.arch.tokens import is_code, listed
from wavescope.detectors.compile.faults import Fault, detections
from wavescope.detectors.compile.selection import Reader
from wavescope.detectors.detection import Context, Detection, detector
from wavescope.knowledge.features import Overload, feature_table
from wavescope.knowledge.targets import within_releases
from wavescope.program.scopes import Scope
from wavescope.program.typing import Type
from wavescope.syntax import ir

RULE = "arch/missing-overload"


@detector(RULE)
def missing_overloads(context: Context) -> Iterator[Detection]:
    reader = context.shared(Reader)
    for overload in feature_table().overload:
        if within_releases(context.rocm, before=overload.before):
            yield from detections(RULE, (*_faults(overload, reader), *_in_unparsed_code(overload, reader)))


def _faults(overload: Overload, reader: Reader) -> Iterator[Fault]:
    for scope in reader.naming(overload.calls, reader.program.files):
        for call in scope.all(ir.Call):
            name = call.callee
            if type(name) is ir.Name and name.name in overload.calls and not name.qualifier and call.arguments:
                types = _types_passed(call, scope, reader)
                failing = {each for each in types if (each in overload.types) != overload.only}
                if failing and not _is_supplied(call, failing, overload, scope, reader):
                    is_sure = any(failing) if overload.only else types == failing
                    message = _message(name.name, overload, failing)
                    yield Fault(reader.site(name), name.name, message, overload.fix, "high" if is_sure else "medium")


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
