"""The places where a value becomes an object of a known type."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from wavescope.knowledge.builtins import builtins
from wavescope.knowledge.device_calls import is_known_call
from wavescope.program.scopes import Scope
from wavescope.program.typing import Type, Typing
from wavescope.syntax import ir

How = Literal["direct", "copy", "assignment"]  # `T a{x}`, `T a = x` and `a = x`
_Candidate = tuple[Type | None, ir.Syntax | None, How]

_CONVERTS = (ir.Variable, ir.Assignment, ir.Jump, ir.Launch, ir.Call)


class Conversion(NamedTuple):
    to: Type
    value: ir.Syntax
    how: How
    is_item: bool = False  # of a list in braces


def is_list(syntax: ir.Syntax | None) -> bool:
    """In braces, not the arguments of a constructor."""
    return type(syntax) is ir.Braces and syntax.text.startswith("{")


def conversions(scope: Scope, typing: Typing) -> Iterator[Conversion]:
    """Initializers, assignments, results and arguments, and then the items of their lists."""
    return _with_items(_outermost(scope, typing, lambda _: True), scope, typing)


def list_conversions(scope: Scope, typing: Typing) -> Iterator[Conversion]:
    """Only those of lists in braces, and of their items."""
    return _with_items(_outermost(scope, typing, lambda value: type(value) is ir.Braces), scope, typing)


def _with_items(outermost: Iterable[_Candidate], scope: Scope, typing: Typing) -> Iterator[Conversion]:
    pending = [Conversion(to, value, how) for to, value, how in outermost if to and value]
    for conversion in pending:
        yield conversion
        if is_list(braces := conversion.value) and type(braces) is ir.Braces:
            pairs = zip(_item_types(conversion.to, braces, scope, typing), braces.items, strict=False)
            pending += (Conversion(to, item, "copy", is_item=True) for to, item in pairs if to)


def _outermost(scope: Scope, typing: Typing, wanted: Callable[[ir.Syntax], bool]) -> Iterator[_Candidate]:
    """Types are worked out only for the nodes that have a wanted part."""
    holders = {parent for part, parent in scope.parents.items() if type(parent) in _CONVERTS and wanted(part)}
    for syntax in filter(holders.__contains__, (scope.root, *scope.parents)):
        match syntax:
            case ir.Variable(value=ir.Syntax() as value, type=ir.Syntax() as written) if not syntax.is_reference:
                is_copy = syntax.source.string[syntax.start : value.start].rstrip().endswith("=")
                if type(value) is ir.Braces and not is_list(value):
                    value = value.items[0] if len(value.items) == 1 else ir.NOTHING
                yield typing.type_of(written, scope), value, "copy" if is_copy else "direct"
            case ir.Assignment(operator=""):
                yield typing.type_of(syntax.left, scope), syntax.right, "assignment"
            case ir.Jump(kind="return"):
                function = next((each for each in scope.ancestors(syntax) if type(each) is ir.Function), None)
                yield typing.type_of(function and function.result, scope), syntax.value, "copy"
            case ir.Launch():
                yield from ((Type("dim3"), each, "copy") for each in syntax.configuration[:2])
            case ir.Call(braced=True):
                yield typing.type_of(syntax.callee, scope), syntax.arguments[0], "direct"
            case ir.Call() if len(callees := typing.callees(syntax, scope)) == 1:
                pairs = zip(typing.parameters(callees[0], scope), syntax.arguments, strict=False)
                # Whatever the tree adds to a name of the toolkit's, the toolkit's own overloads may be meant.
                if not is_known_call(callees[0].name):
                    yield from ((to, value, "copy") for to, value in pairs)


def _item_types(of: Type, braces: ir.Braces, scope: Scope, typing: Typing) -> Sequence[Type | None]:
    count = len(braces.items)
    if of.levels.endswith("["):
        element = of.element
        while element and element.levels.endswith("[") and not any(map(is_list, braces.items)):
            element = element.element
        return [element] * count
    if of.builtin == "dim3":
        return [Type("unsigned int")] * count
    if of.builtin in builtins().containers:
        is_nested = count == 1 and is_list(braces.items[0])  # the second pair of braces of an array
        return [] if is_nested else [next(iter(of.arguments), None)] * count
    if of.builtin in (*builtins().integers, *builtins().floating):
        return [of]
    return [] if of.levels else _field_types(of, braces, scope, typing)


def _field_types(of: Type, braces: ir.Braces, scope: Scope, typing: Typing) -> list[Type | None]:
    """Of an aggregate, up to the first field that may take several items."""
    if not of.declared or type(record := of.declared.syntax) is not ir.Class or record.bases or record.is_union:
        return []
    constructors = typing.scopes.resolver.methods(of.name, of.name, of.declared.scope.file, scope.view)
    if constructors or any(type(each) is ir.Class or getattr(each, "name", "") == of.name for each in record.members):
        return []
    fields = typing.fields(of)
    if braces.designators:
        return [fields.get(name) for name in braces.designators]
    found: list[Type | None] = []
    for field, item in zip(fields.values(), braces.items, strict=False):
        found.append(field)
        if not is_list(item) and not (field and (field.levels.endswith("*") or field.builtin in builtins().numbers)):
            break
    return found
