"""The temporary storage of CUB's block collectives, used again with no barrier."""

from collections.abc import Iterator, Mapping

from wavescope.detectors.detection import Detection
from wavescope.detectors.reading import Build, for_each_build
from wavescope.knowledge.toolkit import is_among, ptx_has, toolkit
from wavescope.program import Node
from wavescope.program.control import leaves, runs_once
from wavescope.program.flow import Expression, access_path, name_of
from wavescope.program.scopes import Declaration, Scope
from wavescope.syntax import ir
from wavescope.syntax.walking import children

RULE = "library/storage-reused"

_DEEPEST_CALL = 4

_Storage = tuple[Declaration, str]  # a variable, and the part of it
_InUse = dict[_Storage, tuple[Expression, int]]  # the call that used it last, and the number of that visit
_Given = Mapping[ir.Syntax, _Storage]  # by parameter


@for_each_build(RULE)
def storage_reused(build: Build) -> Iterator[Detection]:
    program = build.program
    if program.names.isdisjoint(toolkit().cub.namespaces):
        return
    users = dict.fromkeys(each for each in build.flow.users(["TempStorage"]) if each.runs_on_device)
    callers = (caller for each in users if each.kind != "kernel" for caller in build.flow.typing.callers(each))
    concerned = users | dict.fromkeys(each for each in callers if each.runs_on_device)
    for scope in filter(None, map(build.function, concerned)):
        walk = _Walk(build, concerned)
        walk.after(Expression(scope.root, scope), {}, {}, ())
        for again, first in walk.clashes.items():
            yield Detection(
                rule=RULE,
                message="This block collective uses the storage of the one before it, with no barrier between",
                sites=[*build.sites(again), *build.evidence(first, "the earlier use")],
                confidence="medium",
                subject="CUB",
            )


class _Walk:
    """Goes through a function in the order in which it runs. Whatever may be a barrier counts as one."""

    def __init__(self, build: Build, concerned: Mapping[Node, None]) -> None:
        self._build, self._flow, self._concerned = build, build.flow, concerned
        self._visits = 0
        self.clashes: dict[Expression, Expression] = {}

    def after(self, place: Expression, used: _InUse, given: _Given, calls: tuple[Expression, ...]) -> _InUse:
        def after(part: ir.Syntax | None, before: _InUse) -> _InUse:
            return self.after(place.beside(part), before, given, calls) if part else before

        match syntax := place.syntax:
            case ir.Conditional():
                used = after(syntax.condition, used)
                ends = [after(each, used) for each in (syntax.then, syntax.otherwise)]
                ends = [end for end, arm in zip(ends, (syntax.then, syntax.otherwise), strict=True) if not leaves(arm)]
                # Two `if`s in a row may exclude each other, so only what every way leaves in use goes on.
                return {key: use for end in ends[:1] for key, use in end.items() if all(key in e for e in ends)}
            case ir.Loop() | ir.RangeLoop() if not runs_once(syntax):
                return after(syntax.body, after(syntax.body, used))
            case ir.Switch():
                return {key: used[key] for key in used if all(key in after(each, used) for each in syntax.cases)}
            case ir.Function() if syntax is not place.scope.root:
                return used
            case ir.Asm() if ptx_has(syntax.template, "barriers"):
                return {}
            case ir.Jump():
                used = after(syntax.value, used)
                return used if syntax.kind == "return" else {}
        for part in children(syntax):
            used = after(part, used)
        return self._called(place, used, given, calls) if type(syntax) is ir.Call else used

    def _called(self, call: Expression, used: _InUse, given: _Given, calls: tuple[Expression, ...]) -> _InUse:
        assert type(call.syntax) is ir.Call
        self._visits += not calls
        if storage := self._storage_of(call, given):
            outermost = calls[0] if calls else call
            first, visit = used.get(storage, (None, 0))
            if first and visit != self._visits:  # a clash within one call of a helper is the helper's
                self.clashes.setdefault(outermost, first)
            return {storage: (outermost, self._visits)}  # the barriers inside it free any other storage
        nodes = self._flow.callee_nodes(call)
        if len(nodes) == 1 and nodes[0] in self._concerned and len(calls) < _DEEPEST_CALL:
            for callee in self._flow.callees(call):
                return self._entered(call, callee, used, given, calls)
        variable = self._flow.variable(call.beside(call.syntax.callee))  # a lambda or a functor
        return {} if used and (variable or self._may_wait(call)) else used

    def _entered(
        self, call: Expression, callee: Scope, used: _InUse, given: _Given, calls: tuple[Expression, ...]
    ) -> _InUse:
        assert type(call.syntax) is ir.Call and type(callee.root) is ir.Function
        pairs = zip(callee.root.parameters, call.syntax.arguments, strict=False)
        inner: dict[ir.Syntax, _Storage] = {}
        inner |= {parameter: found for parameter, each in pairs if (found := self._part(call.beside(each), given))}
        written = call.syntax.callee.text if callee.root.template else ""
        for variable in (each for each in callee.all(ir.Variable) if "__shared__" in each.specifiers):
            types = [self._flow.typing.name_of(each, call.scope) for each in call.syntax.arguments] if written else []
            inner[variable] = Declaration(variable, callee), f"{written}{types}"  # each instantiation has its own
        return self.after(Expression(callee.root, callee), used, inner, (*calls, call))

    def _may_wait(self, call: Expression) -> bool:
        nodes, names = self._flow.callee_nodes(call), self._build.names_behind(call)
        is_unknown_method = not nodes and type(getattr(call.syntax, "callee", None)) is ir.Member
        return is_unknown_method or any(is_among(name, "barriers") or name in ("asm", "TempStorage") for name in names)

    def _storage_of(self, call: Expression, given: _Given) -> _Storage | None:
        """For `Collective(storage).Method(...)`, also through a variable that holds the collective."""
        assert type(call.syntax) is ir.Call
        if type(method := call.syntax.callee) is not ir.Member or method.name in toolkit().cub.without_storage:
            return None
        made, variable = method.object, call.scope.locals.get(method.object)
        kind, arguments = getattr(made, "callee", None), getattr(made, "arguments", None)
        if variable and type(variable.syntax) is ir.Variable:
            value = variable.syntax.value
            kind = value.callee if type(value) is ir.Call else variable.syntax.type
            arguments = value.arguments if type(value) is ir.Call else getattr(value, "items", None)
        if kind and arguments and self._class_of(call.beside(kind)) in toolkit().cub.collectives:
            return self._part(call.beside(arguments[0]), given)
        return None

    def _class_of(self, written: Expression) -> str:
        """The name of a library's class, behind aliases."""
        for _ in range(_DEEPEST_CALL):
            found = self._flow.scopes.lookup(written.syntax, written.scope) if type(written.syntax) is ir.Name else None
            if found is None:
                return name_of(written.syntax)
            if type(found.syntax) is not ir.Alias:
                break
            written = Expression(found.syntax.type, found.scope)
        return ""

    def _part(self, storage: Expression, given: _Given) -> _Storage | None:
        """The members of a union are one part."""
        variable, path = self._flow.root_variable(storage), access_path(storage.syntax)
        if variable is None or any(type(each) is ir.Index and type(each.index) is not ir.Literal for each in path):
            return None
        of = self._flow.typing.type_of(*variable)
        is_union = bool(of and of.declared and getattr(of.declared.syntax, "is_union", False))
        whole, part = given.get(variable.syntax, (variable, ""))
        return whole, part + ("" if is_union else storage.syntax.text[path[-1].end - storage.syntax.start :])
