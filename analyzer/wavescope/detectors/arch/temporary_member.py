"""A reference member that a constructor binds to a temporary. nvcc warns of it, and clang refuses it."""

from collections.abc import Iterator

from wavescope.detectors.compile.faults import Fault, detections
from wavescope.detectors.compile.selection import Reader
from wavescope.detectors.detection import Context, Detection, detector
from wavescope.knowledge.builtins import builtins
from wavescope.program import SourceFile
from wavescope.program.scopes import Scope
from wavescope.program.symbols import class_of
from wavescope.syntax import ir

RULE = "arch/temporary-member"


@detector(RULE)
def temporary_members(context: Context) -> Iterator[Detection]:
    return detections(RULE, _faults(context.shared(Reader)))


def _faults(reader: Reader) -> Iterator[Fault]:
    owners = {name for file in reader.files for name in _classes_with_references(file)}
    constructors = (node for file in reader.files for node in file.functions if node.name in owners)
    for scope in (scope for node in constructors if node.name == class_of(node) for scope in reader.of(node)):
        for initializer in scope.root.initializers if type(scope.root) is ir.Function else ():
            owner = reader.scopes.class_around(scope)
            member = reader.scopes.member(owner, initializer.callee.text) if owner else None
            is_reference = member and type(member.syntax) is ir.Variable and member.syntax.is_reference
            if (
                is_reference
                and len(initializer.arguments) == 1
                and _is_temporary(initializer.arguments[0], scope, reader)
            ):
                yield Fault(reader.site(initializer), "temporary", "a reference member is bound to a temporary")


def _classes_with_references(file: SourceFile) -> Iterator[str]:
    for each in file.facts.declarations:
        if each.kind == "variable" and each.scope and "&" in file.code[each.start : each.end]:
            yield each.scope.rpartition("::")[2]


def _is_temporary(value: ir.Syntax, scope: Scope, reader: Reader) -> bool:
    if type(value) is ir.Literal or type(value) is ir.Binary:
        return reader.typing.name_of(value, scope) in builtins().numbers
    if type(value) is not ir.Call or type(value.callee) is not ir.Name:
        return False
    if declared := reader.scopes.lookup(value.callee, scope):
        return reader.scopes.class_behind(declared) is not None
    functions = [each.root for node in reader.typing.callees(value, scope) for each in reader.of(node)]
    return bool(functions) and all(type(each) is ir.Function and not each.returns_reference for each in functions)
