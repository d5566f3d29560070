"""A project's operators on two vectors, where HIP's vector types have the same ones."""

from collections.abc import Iterator

from wavescope.detectors.compile.faults import Fault, detections
from wavescope.detectors.compile.selection import Reader, name_site
from wavescope.detectors.detection import Context, Detection, detector
from wavescope.knowledge.builtins import builtins
from wavescope.knowledge.strictness import strictness
from wavescope.program import Node, Site
from wavescope.program.edges import is_constexpr
from wavescope.program.scopes import Scope
from wavescope.syntax import ir

RULE = "arch/vector-operator"

_Key = tuple[str, str]  # an operator and a vector

_SAME = "HIP's vectors have this project's operators too, which makes their uses ambiguous"
_OTHER = "HIP's vectors have this operator too, which makes its uses ambiguous, and HIP's works on each element alone"
_KEEP_APART = "Make it a function with a name, and call that. Leaving it out may change the result without an error."


@detector(RULE)
def vector_operators(context: Context) -> Iterator[Detection]:
    return detections(RULE, _faults(context.shared(Reader)))


def _faults(reader: Reader) -> Iterator[Fault]:
    rivals: dict[_Key, list[Scope]] = {}
    for symbol in strictness().vector_operators:
        for nodes in reader.program.symbols.functions.get(f"operator{symbol}", {}).values():
            for scope in (scope for node in nodes if _is_plain(node) for scope in reader.of(node)[:1]):
                if (vector := _vector_of(scope, reader)) and (_is_for_both(scope) or _is_redefinition(scope, symbol)):
                    rivals.setdefault((symbol, vector), []).append(scope)
    uses = _uses(rivals, reader)
    for (symbol, _), scopes in rivals.items():
        for scope in scopes:
            if scope.node and (scope in uses or _is_redefinition(scope, symbol)):
                sites = [name_site(scope.node), *uses.get(scope, ())]
                if _works_by_element(scope, symbol):
                    yield Fault(sites, "same", _SAME)
                else:
                    yield Fault(sites, "other", _OTHER, _KEEP_APART)


def _is_plain(node: Node) -> bool:
    """Clang prefers HIP's plain function to a template."""
    return not (node.facts.is_method or node.facts.is_template or node.file.external)


def _is_for_both(operator: Scope) -> bool:
    """As HIP's are. Clang prefers a function for one side to them."""
    node = operator.node
    return node is not None and (node.facts.is_host_too if node.runs_on_device else is_constexpr(node))


def _vector_of(operator: Scope, reader: Reader) -> str:
    parameters = operator.root.parameters if type(operator.root) is ir.Function else ()
    types = {reader.typing.name_of(each, operator) for each in parameters}
    if len(parameters) != 2 or len(types) != 1 or "volatile" in operator.root.source.string[: parameters[1].end]:
        return ""
    name, right = types.pop(), parameters[1]
    is_better = right.is_reference and "const" not in right.text.replace("&", " ").split()
    return name if builtins().vector(name)[1] and name not in builtins().other_vectors and not is_better else ""


def _is_redefinition(operator: Scope, symbol: str) -> bool:
    """HIP's own `*` and `/` are `(V, const V&)`, in the global namespace."""
    parameters = operator.root.parameters if type(operator.root) is ir.Function else ()
    is_same = [each.is_reference for each in parameters] == [False, True]
    return is_same and not symbol.endswith("=") and not operator.namespace


def _uses(rivals: dict[_Key, list[Scope]], reader: Reader) -> dict[Scope, list[Site]]:
    homes = {scope.file for scopes in rivals.values() for scope in scopes}
    seen_from = reader.program.visibility.seen_from
    files = (file for file in reader.program.files if homes and not homes.isdisjoint(seen_from(file)))
    symbols = {symbol for symbol, _ in rivals}
    found: dict[Scope, list[Site]] = {}
    for scope in (scope for file in files for node in file.functions for scope in reader.of(node)):
        for use in scope.all(ir.Binary):
            symbol = use.operator + "=" * isinstance(use, ir.Assignment)
            operand = reader.typing.type_of(use.right, scope) if symbol in symbols else None
            if operand and reader.typing.type_of(use.left, scope) == operand:
                vectors = sorted(each.builtin for each in reader.typing.instances(operand) if each)
                for rival in (rival for vector in vectors for rival in rivals.get((symbol, vector), ())):
                    if _is_visible(rival, scope, reader):
                        found.setdefault(rival, []).extend(
                            site.as_role("use", "ambiguous") for site in reader.site(use)
                        )
    return found


def _is_visible(operator: Scope, user: Scope, reader: Reader) -> bool:
    if operator.file is user.file and operator.node and user.node:
        return operator.node.start <= user.node.start
    return operator.file in reader.program.visibility.seen_from(user.file)


def _works_by_element(operator: Scope, symbol: str) -> bool:
    """Whether it applies its own operator to `a.x` and `b.x`, then to `a.y` and `b.y`, and does nothing else."""
    function = operator.root
    if type(function) is not ir.Function or not operator.is_whole:
        return False
    first, second = (each.name for each in function.parameters)
    axes = ""
    for step in operator.all(ir.Binary):
        if type(step) is ir.Assignment and not step.operator:
            if type(step.left) is ir.Member and not step.right.text.rstrip(") ").endswith(step.left.name):
                return False
        elif step.operator == symbol[0] and type(step.left) is ir.Member and type(step.right) is ir.Member:
            if (step.left.object.text, step.right.object.text, step.left.name) != (first, second, step.right.name):
                return False
            axes += step.left.name
        else:
            return False
    vector = function.parameters[0].type.text if function.parameters[0].type else ""
    calls_others = any(each.callee.text not in (vector, f"make_{vector}") for each in operator.all(ir.Call))
    is_whole = axes == "xyzw"[: builtins().vector(builtins().type_named(vector))[1] or len(axes)]
    return (
        bool(axes) and is_whole and not calls_others and not operator.all(ir.Unary) and not operator.all(ir.Conditional)
    )
