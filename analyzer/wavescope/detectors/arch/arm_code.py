"""Questions about the code in an `#if` arm, in the IR."""

from collections.abc import Iterator, Sequence

from wavescope.knowledge.toolkit import is_among, ptx_has
from wavescope.program import Node
from wavescope.program.effects import is_constant, statements_of
from wavescope.program.flow import Expression, Flow, access_path, name_of, returned
from wavescope.program.scopes import Scope
from wavescope.syntax import ir
from wavescope.syntax.walking import walk
from wavescope.syntax.words import identifiers

_DEVICE_MEMORY = frozenset({"__constant__", "__device__", "__shared__"})


def names(code: Sequence[Scope]) -> set[str]:
    return {each.name for scope in code for each in scope.parents if isinstance(each, ir.Name | ir.Variable)}


def computed(code: Scope) -> set[str]:
    """The variables that it declares with a value that is no constant."""
    variables = (each for each in code.all(ir.Variable) if "constexpr" not in each.specifiers)
    return {each.name for each in variables if each.value and not is_constant(each.value)}


def assigned(code: Scope) -> set[str]:
    """The variables that it gives a value."""
    targets = {name_of(each.left) for each in code.all(ir.Assignment) if not each.operator}
    return (targets | {each.name for each in code.all(ir.Variable) if each.value}) - {""}


def returns(code: Sequence[Scope]) -> bool:
    return any(each.kind == "return" for scope in code for each in scope.all(ir.Jump))


def answers(function: Scope, node: Node) -> bool:
    """Whether it is a question about a feature that gets its answer. A kernel's helper can only say no."""
    truths = {each.syntax.text for each in returned(function)}
    return "false" in truths or ("true" in truths and not node.runs_on_device)


def ends_in_else(code: Sequence[Scope]) -> bool:
    """Whether the statement after the arm is the `else` of the arm's last `if`."""
    texts = (scope.root.source.string.removesuffix("\n;}").rstrip().removesuffix("{").split() for scope in code)
    return any(words and words[-1].endswith("else") for words in texts)


def has_default_case(lost: Sequence[Scope], function: Scope) -> bool:
    """Whether the arm holds cases of a `switch` that has a `default`."""
    are_cases = any(type(each) is ir.Case for scope in lost for each in statements_of(scope)[:1])
    return are_cases and any(each.label is None for each in function.all(ir.Case))


def has_defaults(asm: ir.Asm, function: Scope) -> bool:
    """Whether its outputs are no inputs, and are also computed by plain code."""
    outputs = {name_of(access_path(each)[-1]) for each in asm.outputs}
    inputs = {name_of(part) for each in asm.inputs for part in walk(each)}
    values = (each for each in function.all(ir.Assignment) if not is_constant(each.right))
    plain = computed(function) | {name_of(access_path(each.left)[-1]) for each in values}
    return bool(outputs) and '"+' not in asm.text and outputs.isdisjoint(inputs) and outputs <= plain


def is_store(statement: ir.Syntax) -> bool:
    name = name_of(statement)
    return type(statement) is ir.Assignment or (is_among(name, "acting") and is_among(name, "parallel"))


def is_parallel(code: Sequence[Scope], flow: Flow) -> bool:
    """Whether it, or a function that it calls, counts on running in many threads."""
    scopes = list(_with_callees(code, flow))
    named = (each for scope in scopes for each in scope.parents if isinstance(each, ir.Name | ir.Member))
    statements = (each for scope in scopes for each in scope.all(ir.Asm))
    return any(is_among(each.name, "parallel") for each in named) or any(
        ptx_has(each.template, "parallel") for each in statements
    )


def uses_device_memory(code: Sequence[Scope], flow: Flow) -> bool:
    found = (flow.variable(Expression(each, scope)) for scope in code for each in scope.all(ir.Name))
    declarations = (each.syntax.source for each in found if each and type(each.scope.root) is ir.Variable)
    return any(not _DEVICE_MEMORY.isdisjoint(identifiers(each.string)) for each in declarations)


def _with_callees(code: Sequence[Scope], flow: Flow) -> Iterator[Scope]:
    for scope in code:
        yield scope
        for call in scope.all(ir.Call):
            yield from flow.callees(Expression(call, scope))
