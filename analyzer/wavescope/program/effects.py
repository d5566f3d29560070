"""What a piece of code amounts to: nothing, a refusal, or work."""

import re
from collections.abc import Callable, Iterator, Sequence
from enum import IntEnum
from functools import cache

from wavescope.knowledge.language import language
from wavescope.knowledge.toolkit import is_among, ptx_has, ptx_is_all
from wavescope.program.control import literal_truth, runs_once
from wavescope.program.flow import Expression, Flow, access_path, without_casts
from wavescope.program.scopes import Scope
from wavescope.program.source import Node, Site
from wavescope.program.views import View
from wavescope.syntax import ir
from wavescope.syntax.walking import walk

_DECLARATIONS = (ir.Alias, ir.Class, ir.Enum, ir.StaticAssert, ir.Function)
_DEEPEST_CALL = 12  # a callee further down counts as work


class Effect(IntEnum):
    NOTHING = 0  # declarations, diagnostics, and hints that code is correct without
    RETURNS = 1  # nothing, or a constant
    WORK = 2
    TRAPS = 3
    FAILS_BUILD = 4


def statements_of(code: Scope) -> Sequence[ir.Syntax]:
    root = code.root
    return root.body.body if type(root) is ir.Function and root.body else [root]


def is_constant(value: ir.Syntax) -> bool:
    """A literal, also behind a sign, a cast or braces."""
    match without_casts(value):
        case ir.Literal() | ir.Name(name="NULL"):
            return True
        case ir.Unary(operator="-", operand=operand):
            return is_constant(operand)
        case ir.Braces(items=items):
            return all(map(is_constant, items))
    return False


class Effects:
    def __init__(self, flow: Flow) -> None:
        self._flow = flow
        self.code = cache(self._code)
        self._answers: dict[tuple[object, Scope], bool] = {}
        self._depth = 0

    def _code(self, site: Site, view: View) -> Scope:
        """A range inside a function, or a macro's body. What cannot be parsed at all counts as work."""
        owner, body = site.owner, self._flow.scopes.bodies.statements(site, view)
        root = body.parts[0] if len(body.parts) == 1 else ir.NOTHING
        if type(root) is not ir.Function:
            root = ir.Unparsed(ir.NOTHING.source, 0, 0, body.parts)
        function = owner if owner and owner.kind != "macro" else None
        return Scope(root, site.file, owner.facts.scope if owner else "", view, function)

    def body(self, node: Node, view: View) -> Scope:
        found = None if node.kind == "macro" else self._flow.scopes.function(node, view)
        return found or self.code(Site(node.file, node.facts.body_start, node.end), view)

    def of_function(self, node: Node, view: View) -> Effect:
        return self.of(self.body(node, view))

    def of_range(self, site: Site, view: View) -> Effect:
        return self.of(self.code(site, view))

    def working(self, site: Site, view: View) -> list[ir.Syntax]:
        return list(self.work_in(self.code(site, view)))

    def of(self, code: Scope) -> Effect:
        """The strongest effect of its statements. A refusal or a return counts only if it is unconditional."""
        certain = list(_certain(statements_of(code)))
        if any(type(each) is ir.StaticAssert and literal_truth(each.condition) is False for each in certain):
            return Effect.FAILS_BUILD
        if any(self.stops(Expression(each, code)) for each in certain):
            return Effect.TRAPS
        if self.does_work(code):
            return Effect.WORK
        returns = any(type(each) is ir.Jump and each.kind == "return" for each in certain)
        return Effect.RETURNS if returns else Effect.NOTHING

    def does_work(self, code: Scope) -> bool:
        return any(self.work_in(code))

    def work_in(self, code: Scope) -> Iterator[ir.Syntax]:
        """The simple statements and the conditions that do work."""
        return (work for each in statements_of(code) for work in self.work_of(Expression(each, code)))

    def work_of(self, statement: Expression) -> Iterator[ir.Syntax]:
        pending = [statement.syntax]
        while pending:
            tests: Sequence[ir.Syntax | None] = ()
            parts: Sequence[ir.Syntax] = ()
            match syntax := pending.pop():
                case ir.Unparsed():
                    yield syntax
                case ir.Block(body=parts) | ir.Group(parts=parts) | ir.Case(body=parts):
                    pass
                case ir.Label():
                    parts = [syntax.statement]
                case ir.Conditional():
                    tests, parts = [syntax.condition], [syntax.then, syntax.otherwise]
                case ir.Loop():
                    tests, parts = [syntax.condition], [syntax.body]
                case ir.RangeLoop():
                    parts = [syntax.body]
                case ir.Switch():
                    tests, parts = [syntax.subject], syntax.cases
                case ir.Variable():
                    tests = [syntax.value]
                case _ if self._is_work(statement.beside(syntax)):
                    yield syntax
            yield from (each for each in tests if each and self._acts(statement.beside(each)))
            pending += reversed(parts)

    def _is_work(self, statement: Expression) -> bool:
        syntax = statement.syntax
        if isinstance(syntax, _DECLARATIONS) or self._is_library_stop(statement):
            return False
        match syntax:
            case ir.Jump(kind="return", value=value):
                return value is not None and not self._is_constant(statement.beside(value))
            case ir.Jump():
                return syntax.kind == "goto"
            case ir.Asm():
                return not ptx_is_all(syntax.template, "hints")
            case ir.Assignment() | ir.Launch():
                return True
            case ir.Binary(operator="<<" | ">>"):
                return not any(is_among(each.name, "hints") for each in walk(syntax) if type(each) is ir.Name)
            case ir.Call(callee=ir.Name(name="void")):
                pass
            case ir.Call() if self._flow.callee_nodes(statement):
                return self._acts(statement) or self._of_callees(statement, self.does_work, any)
            case ir.Call() | ir.Name():
                name = self._flow.library_name(statement)
                is_idle = is_among(name, "hints") or is_check(name) or (type(syntax) is ir.Name and not name)
                return not is_idle or self._acts(statement)
        return self._acts(statement)

    def _is_constant(self, value: Expression) -> bool:
        syntax = without_casts(value.syntax)
        if type(syntax) is not ir.Call:
            return is_constant(syntax)
        is_construction = not self._flow.callee_nodes(value.beside(syntax)) and (
            syntax.braced or syntax.arguments or self._flow.typing.type_of(syntax.callee, value.scope)
        )
        return bool(is_construction) and len(syntax.arguments) < 2 and all(map(is_constant, syntax.arguments))

    def _acts(self, value: Expression) -> bool:
        """Whether working out a value also changes something."""
        for part in walk(value.syntax):
            if type(part) is ir.Launch:
                return True
            if type(part) is ir.Call:
                call = value.beside(part)
                if is_among(name := self._flow.library_name(call), "acting") and not is_among(name, "hints"):
                    return True
                if not name and self._of_callees(call, self._stores, any):
                    return True
        return False

    def _stores(self, function: Scope) -> bool:
        """Through a pointer or a reference that it is given, or by an atomic or a call of the runtime."""
        parameters = function.root.parameters if type(function.root) is ir.Function else ()
        for assignment in function.all(ir.Assignment):
            path = access_path(assignment.left)
            found = function.locals.get(path[-1])
            given = (each for each in parameters if found and found.syntax is each)
            if any(each.is_reference or (len(path) > 1 and type(each.type) is ir.PointerType) for each in given):
                return True
        names = (self._flow.library_name(Expression(each, function)) for each in function.all(ir.Call))
        return any(is_among(name, "acting") and not is_among(name, "hints") for name in names)

    def stops(self, statement: Expression) -> bool:
        """Whether the program, or the thread, does not get past it."""
        syntax = statement.syntax
        if self._is_library_stop(statement) or (type(syntax) is ir.Jump and syntax.kind == "throw"):
            return True
        if isinstance(syntax, ir.Conditional):
            return self.stops(statement.beside(syntax.then)) and self.stops(statement.beside(syntax.otherwise))
        if type(syntax) is ir.Block:
            return any(self.stops(statement.beside(each)) for each in _certain(syntax.body))
        nodes = self._flow.callee_nodes(statement)
        return bool(nodes) and all(map(self.may_stop, nodes)) and self._of_callees(statement, self._always_stops, all)

    def may_stop(self, function: Node) -> bool:
        """By its names and its macros' names, so that not every callee is parsed."""
        macros = (each for each in self._flow.program.graph.callees(function) if each.kind == "macro")
        names = function.names.union(*(each.names for each in macros))
        return any(name in ("throw", "asm") or _is_stop(name) or is_check(name) for name in names)

    def _always_stops(self, function: Scope) -> bool:
        return any(self.stops(Expression(each, function)) for each in _certain(statements_of(function)))

    def _is_library_stop(self, statement: Expression) -> bool:
        syntax = statement.syntax
        if type(syntax) is ir.Asm:
            return ptx_has(syntax.template, "stops") and ptx_is_all(syntax.template, "stops")
        while type(syntax) is ir.Binary and syntax.operator == "<<":  # the message of a check
            syntax = syntax.left
        if not isinstance(syntax, ir.Call | ir.Name):
            return False
        name = self._flow.library_name(statement.beside(syntax))
        tests = syntax.arguments[:1] if isinstance(syntax, ir.Call) and is_check(name) else ()
        return _is_stop(name) or any(literal_truth(each) is False for each in tests)

    def _of_callees(
        self, call: Expression, question: Callable[[Scope], bool], combine: Callable[[Iterator[bool]], bool]
    ) -> bool:
        """What cannot be looked into does work, and does not stop."""

        def answer(node: Node) -> bool:
            function = self._flow.scopes.function(node, call.scope.view)
            if function is None or self._depth > _DEEPEST_CALL:
                return question == self.does_work
            if (question, function) not in self._answers:
                self._answers[question, function] = question == self.does_work  # for recursion
                self._depth += 1
                self._answers[question, function] = question(function)
                self._depth -= 1
            return self._answers[question, function]

        return combine(map(answer, self._flow.callee_nodes(call)))


def _is_stop(name: str) -> bool:
    return name in language().stops or is_among(name, "stops")


@cache
def is_check(name: str) -> bool:
    return re.fullmatch(language().check_pattern, name) is not None


def _certain(statements: Sequence[ir.Syntax]) -> Iterator[ir.Syntax]:
    """The statements that run whatever the conditions, up to the first that may return."""
    pending = list(reversed(statements))
    while pending:
        match statement := pending.pop():
            case ir.Block(body=parts) | ir.Group(parts=parts):
                pending += reversed(parts)
            case ir.Loop() if runs_once(statement):
                pending.append(statement.body)
            case ir.Conditional() if (truth := literal_truth(statement.condition)) is not None:
                pending.append(statement.then if truth else statement.otherwise)
            case _:
                yield statement
                if any(type(each) is ir.Jump and each.kind == "return" for each in walk(statement)):
                    return
