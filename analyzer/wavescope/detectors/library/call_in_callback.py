"""Calls of the runtime from a stream's callback."""

from collections.abc import Iterator

from wavescope.detectors.detection import Detection
from wavescope.detectors.reading import Build, for_each_build
from wavescope.knowledge.toolkit import is_among, is_runtime_call, runtime_name, runtime_spellings, toolkit
from wavescope.program.flow import Expression, access_path, name_of
from wavescope.program.scopes import Declaration, Scope
from wavescope.syntax import ir
from wavescope.syntax.walking import walk

RULE = "library/call-in-callback"

_DEEPEST_CALL = 4
_DEEPEST_FIELD = 4


@for_each_build(RULE)
def call_in_callback(build: Build) -> Iterator[Detection]:
    callbacks = toolkit().callbacks
    for call, place in build.calls(runtime_spellings(*callbacks)):
        given = call.arguments[callbacks[runtime_name(name_of(call))] :][:1]
        queued = build.evidence(place, "the callback is queued here")
        for inner in (each for argument in given for each in _calls_in(place.beside(argument), build)):
            if _is_runtime(inner, build):
                message = f"`{name_of(inner.syntax)}` is called from a stream's callback, which deadlocks in HIP"
                yield Detection(rule=RULE, message=message, sites=[*build.sites(inner), *queued], subject="callback")
            elif deleter := _deleter_run_by(inner, build):
                yield Detection(
                    rule=RULE,
                    message=f"A stream's callback may drop the last owner of a buffer here, and the deleter's "
                    f"`{name_of(deleter.syntax)}` then deadlocks in HIP",
                    sites=[*build.sites(inner), *build.evidence(deleter, "the deleter"), *queued],
                    confidence="medium",
                    subject="callback",
                )


def _calls_in(callback: Expression, build: Build) -> Iterator[Expression]:
    """In a function or a lambda, and in what it is known to call."""
    named = callback.beside(access_path(callback.syntax)[-1])
    bodies = [each for each in (named, *build.flow.definitions(named)) if type(each.syntax) is ir.Function]
    if type(name := named.syntax) is ir.Name and not bodies:
        nodes = build.flow.typing.callees(ir.Call(name.source, name.start, name.end, name, ()), named.scope)
        scope, resolver = named.scope, build.flow.scopes.resolver
        owner = name_of(name.qualifier) or scope.namespace.rpartition("::")[2]
        nodes = nodes or resolver.functions(name.name, name_of(name.qualifier), scope.file, scope.namespace, scope.view)
        nodes = nodes or resolver.methods(owner, name.name, scope.file, scope.view)
        bodies = [Expression(each.root, each) for each in filter(None, map(build.function, nodes))]
    pending, seen = [(each, 0) for each in bodies], set[Scope]()
    for body, depth in pending:
        for call in (body.beside(each) for each in walk(body.syntax) if type(each) is ir.Call):
            lambdas = (each for each in call.scope.ancestors(call.syntax) if type(each) is ir.Function)
            if next(lambdas) is body.syntax:  # one that it makes may be for another thread
                yield call
                callees = [each for each in build.flow.callees(call) if each not in seen]
                if len(callees) == 1 and depth < _DEEPEST_CALL:
                    seen.update(callees)
                    pending.append((Expression(callees[0].root, callees[0]), depth + 1))


def _is_runtime(call: Expression, build: Build) -> bool:
    name = build.flow.library_name(call)
    return bool(runtime_name(name)) and not is_runtime_call(name, "passive")


def _deleter_run_by(call: Expression, build: Build) -> Expression | None:
    """For a call that empties a container or a smart pointer: the runtime call in a deleter of what that holds."""
    assert type(call.syntax) is ir.Call
    method = call.syntax.callee
    if type(method) is not ir.Member or not is_among(build.flow.library_name(call), "drops"):
        return None
    holder = build.flow.variable(call.beside(method.object))
    held = set(_owners_in(holder, build, 0)) if holder else set()
    for scope in build.functions(["shared_ptr", "unique_ptr"]) if held else ():
        for made in scope.all(ir.Call):
            if type(made.callee) is ir.Name and "".join(made.callee.text.split()) in held:
                deleters = (Expression(each, scope) for each in made.arguments[1:2])
                calls = (inner for each in deleters for inner in _calls_in(each, build))
                if found := next((each for each in calls if _is_runtime(each, build)), None):
                    return found
    return None


def _owners_in(declared: Declaration, build: Build, depth: int) -> Iterator[str]:
    """The smart pointer types in a declaration, through aliases and fields."""
    syntax, scope = declared
    members = [each for each in syntax.members if type(each) is ir.Variable] if type(syntax) is ir.Class else [syntax]
    types = (getattr(each, "type", None) for each in members)
    for name in (part for each in types if each and type(each) is not ir.PointerType for part in walk(each)):
        if type(name) is ir.Name and name.name in ("shared_ptr", "unique_ptr"):
            yield "".join(name.text.split())
        elif type(name) is ir.Name and depth < _DEEPEST_FIELD and (inner := build.flow.scopes.lookup(name, scope)):
            yield from _owners_in(inner, build, depth + 1)
