"""Types that convert to each other in CUDA and not in HIP."""

import re
from collections.abc import Iterator

from wavescope.detectors.compile.conversions import conversions
from wavescope.detectors.compile.faults import Fault, detections
from wavescope.detectors.compile.selection import Reader
from wavescope.detectors.detection import Context, Detection, detector
from wavescope.knowledge.builtins import builtins
from wavescope.knowledge.strictness import Distinct, strictness
from wavescope.program import Node
from wavescope.program.scopes import Scope
from wavescope.program.typing import Type
from wavescope.syntax import ir

RULE = "library/distinct-types"

_INTEGER = "integer"
_NEEDS_NUMBERS = frozenset({"<", ">", "<=", ">=", "==", "!=", "+", "-", "%", "&", "|"})

_Pair = tuple[Type | None, ir.Syntax]  # what is wanted, and what is given for it


@detector(RULE)
def distinct_types(context: Context) -> Iterator[Detection]:
    reader = context.shared(Reader)
    for distinct in strictness().distinct:
        yield from detections(RULE, _faults(distinct, reader))


def _faults(distinct: Distinct, reader: Reader) -> Iterator[Fault]:
    sites = {site.owner or site: site for site in reader.program.occurrences(_names_involving(distinct, reader))}
    for scope in reader.around(site for site in sites.values() if _may_convert(distinct, site.owner)):
        converted = ((each.to, each.value) for each in conversions(scope, reader.typing))
        for wanted, value in (*converted, *_operands(scope, reader), *_api_arguments(distinct, scope)):
            given = reader.typing.type_of(value, scope)
            if wanted and given and wanted.levels == given.levels and not (wanted.declared or given.declared):
                is_null = type(value) is ir.Literal and not value.text.strip("0uUlLx")
                if (_kind(given), _kind(wanted)) in distinct.conversions and not is_null:
                    message = f"HIP does not convert between {distinct.between}"
                    yield Fault(reader.site(value), distinct.subject, message, distinct.fix)


def _may_convert(distinct: Distinct, owner: Node | None) -> bool:
    return owner is None or re.search(distinct.other_side, owner.file.code[owner.start : owner.end]) is not None


def _names_involving(distinct: Distinct, reader: Reader) -> set[str]:
    """The types' own names, and the fields, aliases and functions that are declared with them."""
    names = set(distinct.words)
    for site in reader.program.occurrences(distinct.words):
        if declared := site.file.declaration_at(site.start):
            names.update(declared.names)
        elif (owner := site.owner) and owner.kind != "kernel" and site.start < owner.facts.body_start:
            names.add(owner.name)
    return names


def _kind(of: Type) -> str:
    return _INTEGER if of.name in builtins().integers and of.name != "bool" else of.name


def _operands(scope: Scope, reader: Reader) -> Iterator[_Pair]:
    """An operator for numbers converts its operands to one type."""
    for binary in scope.all(ir.Binary):
        if binary.operator in _NEEDS_NUMBERS:
            right = reader.typing.type_of(binary.right, scope)
            is_null = binary.operator in ("==", "!=") and not binary.right.text.strip("0uUlLx")
            if right and right.builtin and not is_null:
                yield right, binary.left


def _api_arguments(distinct: Distinct, scope: Scope) -> Iterator[_Pair]:
    for call in scope.all(ir.Call):
        name = call.callee.name if type(call.callee) is ir.Name else ""
        if (taken := distinct.arguments.get(name)) and taken[0] < len(call.arguments):
            yield Type(taken[1].rstrip("*"), "*" * taken[1].count("*")), call.arguments[taken[0]]
