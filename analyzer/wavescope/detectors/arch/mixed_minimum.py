"""`min` and `max` of two integer types, which give a `double` in HIP's device code."""

import re
from collections.abc import Iterator

from wavescope.detectors.compile.faults import Fault, detections
from wavescope.detectors.compile.selection import Reader, is_global_call
from wavescope.detectors.detection import Context, Detection, detector
from wavescope.knowledge.builtins import builtins, common_type
from wavescope.program import Site
from wavescope.program.scopes import Scope
from wavescope.syntax import ir

RULE = "arch/mixed-minimum"

_NAMES = ("min", "max")
_ARITHMETIC = ("+", "-", "*", "/")
_INTEGERS_ONLY = ("%", "&", "|", "^", "<<", ">>", "~")
_ONLY_ASSIGNED = re.compile(r"(?:(?!auto)\w+\s+)*\w+\s*=\s*(?:min|max)\((?:(?!<<|>>)[^[%&|^~])*\);")  # to a number


@detector(RULE)
def mixed_minimums(context: Context) -> Iterator[Detection]:
    return detections(RULE, _faults(context.shared(Reader)))


def _faults(reader: Reader) -> Iterator[Fault]:
    sites = (site for file in reader.files for name in _NAMES for site in file.find(name))
    for scope in reader.around(filter(_may_matter, sites)):
        for call in scope.all(ir.Call) if scope.view.device else ():
            common = _mixed_integers(call, scope, reader) if call.callee.text in _NAMES else ""
            if common and is_global_call(call, scope, reader) and _must_be_integer(call, scope, reader):
                message = f"`{call.callee.text}` of two integer types gives a `double` in HIP, and an integer is needed"
                yield Fault(reader.site(call), common, message, f"Cast both arguments to `{common}`, as CUDA does.")


def _may_matter(call: Site) -> bool:
    on_device = call.owner is not None and call.owner.kind != "host"
    return on_device and not _ONLY_ASSIGNED.fullmatch(call.statement().code)


def _mixed_integers(call: ir.Call, scope: Scope, reader: Reader) -> str:
    """The type in which CUDA compares the arguments, if they are two different integers."""
    types = {reader.typing.name_of(each, scope) for each in call.arguments if each.text != "warpSize"}
    return common_type(*types) if len(types) == 2 and types <= builtins().integers.keys() else ""


def _must_be_integer(call: ir.Call, scope: Scope, reader: Reader) -> bool:
    values: list[ir.Syntax] = [call]
    for value in values:
        match parent := scope.parents.get(value):
            case ir.Index() if parent.index is value:
                base = reader.typing.type_of(parent.base, scope)
                if base and base.levels:
                    return True
            case ir.Binary() | ir.Unary() if parent.operator in _INTEGERS_ONLY:
                return True
            case ir.Binary() if parent.operator in _ARITHMETIC:
                result = reader.typing.type_of(parent.left if parent.right is value else parent.right, scope)
                if result and result.levels:
                    return True
                values += [] if isinstance(parent, ir.Assignment) else [parent]
            case ir.Call() if parent.callee.text in _NAMES:
                values.append(parent)
            case ir.Variable(type=ir.Name(name="auto")):
                values += (name for name, each in scope.locals.items() if each.syntax is parent and name not in values)
    return False
