"""A store that an atomic makes known to other blocks, with no fence between the two."""

import re
from collections.abc import Iterator

from wavescope.detectors.detection import Detection
from wavescope.detectors.reading import Build, for_each_build
from wavescope.knowledge.toolkit import is_among, names_among, ptx_has
from wavescope.program import Node
from wavescope.program.control import are_exclusive, is_discarded, loops_around
from wavescope.program.flow import Expression, access_path, accessed_name, is_overwritten, name_of, without_casts
from wavescope.program.scopes import Scope
from wavescope.syntax import ir
from wavescope.syntax.walking import walk

RULE = "arch/missing-fence"

_COUNT_IS_USED = re.compile(r"(?:[=(]|&&)\s*(?:::)?atomic(?:Add|Inc)")


@for_each_build(RULE)
def missing_fence(build: Build) -> Iterator[Detection]:
    program = build.program
    links = names_among(program.names, "swaps")
    counters = names_among(program.names, "counters")
    users = [*build.flow.users(links), *(each for each in build.flow.users(counters) if _may_count_blocks(each))]
    for scope in filter(None, (build.function(each) for each in dict.fromkeys(users) if each.runs_on_device)):
        for atomic in (Expression(each, scope) for each in scope.all(ir.Call) if name_of(each) in links | counters):
            if store := next(_published(atomic, build), None):
                yield Detection(
                    rule=RULE,
                    message=f"Other blocks can see this atomic before the store to {build.quote(store)}, "
                    "since no fence stands between them",
                    sites=[*build.sites(atomic), *build.evidence(store, "the store")],
                    confidence="medium",
                    subject="fence",
                )


def _may_count_blocks(function: Node) -> bool:
    """Most counting atomics are statements of their own, whose functions need no parse."""
    return "gridDim" in function.names and bool(_COUNT_IS_USED.search(function.file.code, function.start, function.end))


def _published(atomic: Expression, build: Build) -> Iterator[Expression]:
    call, scope = atomic
    assert type(call) is ir.Call
    if type(call.callee) is not ir.Name or len(call.arguments) < 2 or not build.flow.library_name(atomic):
        return
    if not _is_global(atomic.beside(call.arguments[0]), build):
        return
    stores = [each for each in scope.all(ir.Assignment) if each.end < call.start and not are_exclusive(each, atomic)]
    for store in (atomic.beside(each.left) for each in reversed(stores) if type(each.left) is not ir.Name):
        if _has_fence(scope, store.syntax.end, call.start, build):
            return
        is_data = accessed_name(store.syntax) != accessed_name(call.arguments[0]) and _is_global(store, build)
        if is_data and (_links(atomic, store, build) or _signals(atomic, store, build)):
            yield store


def _is_global(address: Expression, build: Build, depth: int = 0) -> bool:
    """Whether it surely lies behind a kernel's pointer, or in a `__device__` variable."""
    variable = build.flow.root_variable(address)
    if variable is None or type(variable.syntax) is not ir.Variable or depth > 4:
        return False
    function, of = variable.scope.root, build.flow.typing.type_of(*variable)
    if "__shared__" in variable.syntax.specifiers:
        return False
    if type(function) is not ir.Function:
        return type(function) is ir.Variable or bool(of and of.levels.endswith("*"))
    if variable.syntax in function.parameters and variable.scope.node and variable.scope.node.kind == "kernel":
        return any(type(each) is not ir.Member or each.arrow for each in access_path(address.syntax)[:-1]) or bool(
            of and of.levels
        )
    if not (variable.syntax.is_reference or (of and of.levels.endswith("*"))):
        return False
    origins = build.flow.definitions(address.beside(access_path(address.syntax)[-1]))
    return bool(origins) and all(_is_global(each, build, depth + 1) for each in origins)


def _has_fence(scope: Scope, start: int, end: int, build: Build) -> bool:
    for each in (each for each in scope.parents if start <= each.start < end):
        if type(each) is ir.Asm and ptx_has(each.template, "fences"):
            return True
        names = build.names_behind(Expression(each, scope)) if type(each) is ir.Call else ()
        if any(is_among(name, "fences") or name == "asm" for name in names):
            return True
    return False


def _links(atomic: Expression, store: Expression, build: Build) -> bool:
    """Whether the atomic writes the index or the address of the stored element, and the same kernel follows links."""
    assert type(atomic.syntax) is ir.Call
    written = atomic.scope.locals.get(without_casts(atomic.syntax.arguments[-1]))
    path = access_path(store.syntax)
    keys = [without_casts(each.index) for each in path if type(each) is ir.Index] or path[-1:]
    if written is None or written not in map(atomic.scope.locals.get, keys):
        return False
    word = accessed_name(atomic.syntax.arguments[0])
    for read in _reads(store, build):
        chosen_by = (part.syntax for part in build.flow.ingredients(read))
        if any(
            type(each) is not ir.Name and accessed_name(each) == word and not _is_part(each, read) for each in chosen_by
        ):
            return True
    return False


def _is_part(syntax: ir.Syntax, read: Expression) -> bool:
    return syntax in access_path(read.syntax)


def _signals(atomic: Expression, store: Expression, build: Build) -> bool:
    """Whether the same kernel waits for the atomic's word, or counts the blocks with it, and then reads the data."""
    call, scope = atomic
    assert type(call) is ir.Call
    if is_among(name_of(call), "counters") and not is_discarded(atomic):
        reached = build.flow.spread(atomic, lambda place: False)
        tests = (
            each.beside(test) for each in reached if type(test := each.parent) is ir.Binary and test.operator == "=="
        )
        is_last = any(name_of(part.syntax) == "gridDim" for test in tests for part in build.flow.ingredients(test))
        return is_last and any(each.scope is scope and each.syntax.start > call.end for each in _reads(store, build))
    word = accessed_name(call.arguments[0])
    waits = [
        loop
        for loop in scope.all(ir.Loop)
        if loop.condition and word in map(name_of, walk(loop.condition)) and loop not in loops_around(atomic)
        if not any(build.effects.work_of(atomic.beside(loop.body)))
    ]
    reads = (each.syntax for each in _reads(store, build) if each.scope is scope) if waits else ()
    return is_discarded(atomic) and any(each.start > waits[0].start for each in reads)


def _reads(store: Expression, build: Build) -> Iterator[Expression]:
    """Of the same array or field, in the kernels that come to the store."""
    word, function, graph = accessed_name(store.syntax), store.scope.node, build.program.graph
    assert function
    together: dict[Node, None] = {function: None}
    if any(type(each) is ir.Member for each in access_path(store.syntax)):
        together |= {each: None for kernel in graph.kernels_reaching(function) for each in graph.reached_by(kernel)}
    for scope in filter(
        None, (build.function(each) for each in together if word in each.names and each.kind != "macro")
    ):
        for each in scope.parents:
            is_access = isinstance(each, ir.Index | ir.Member) or getattr(each, "operator", "") == "*"
            if is_access and type(each) is not ir.Binary and accessed_name(each) == word:
                place = Expression(each, scope)
                if not is_overwritten(place) and not isinstance(place.parent, ir.Index | ir.Member):
                    yield place
