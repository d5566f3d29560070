"""On which platforms a piece of code runs: by the conditions around it, and by those around its users."""

import ast
from collections.abc import Iterator
from functools import cache, partial
from itertools import takewhile
from operator import is_not
from typing import NamedTuple

from wavescope import limits
from wavescope.knowledge.python import python_table
from wavescope.python.callers import Callers, Reference, is_a_use
from wavescope.python.expressions import reads_like_a_guard
from wavescope.python.modules import Block, Cursor, Module, Scope, name_of, targets_of, variable_of
from wavescope.python.operators import item_of, truth
from wavescope.python.project import Project
from wavescope.python.values import (
    EVERYWHERE,
    Alternative,
    Defined,
    Env,
    Frame,
    Instance,
    Items,
    Platforms,
    where,
)

_NEAR_LEVELS, _NEAR_FILES = 2, 2  # as far as any parameter is followed
_ABOUT_DATA = (ast.Attribute, ast.Subscript, ast.BinOp, ast.Lt, ast.LtE, ast.Gt, ast.GtE)
_SHORT_FUNCTION = 400  # characters
_LONGEST_QUOTE = 60


class Presence(NamedTuple):
    on: int
    guard: str = ""  # what keeps an AMD GPU away, or leaves it in doubt

    def within(self, other: "Presence") -> "Presence":
        return Presence(self.on & other.on, self.guard or other.guard)


class Usage(Callers):
    """It searches much of a large tree, so it follows only what may be a guard."""

    def __init__(self, project: Project, platforms: Platforms) -> None:
        super().__init__(project, platforms)
        self.home = cache(self._by_path)
        self._guards: dict[ast.expr, bool] = {}
        self._runs: dict[Scope, Presence] = {}

    def caller_runs(self, call: Cursor) -> int:
        return self.condition(call).on

    def follows(self, function: Scope, parameter: str) -> bool:
        """A kernel compiles both arms of a test of anything but a constexpr."""
        if function in self.launches:
            typed = (x for x in ast.iter_child_nodes(function.parameters) if isinstance(x, ast.arg) and x.annotation)
            return any(x.arg == parameter and "constexpr" in ast.unparse(x).lower() for x in typed)
        is_on_device = python_table().is_device_decorator(name_of(each.node) for each in function.decorators)
        return is_on_device or bool(python_table().vendor_pattern.search(parameter))

    def follows_calls_of(self, function: Scope) -> bool:
        return python_table().names_a_guard(function.name) or len(function.code) < _SHORT_FUNCTION

    def test(self, node: ast.expr, env: Env) -> tuple[int, int]:
        return super().test(node, env) if self.may_be_a_guard(node, env) else (EVERYWHERE, EVERYWHERE)

    def may_be_a_guard(self, node: ast.expr, env: Env) -> bool:
        """What a test of fields, items or sizes decides is seldom the vendor."""
        if node not in self._guards:
            is_plain = not any(isinstance(each, _ABOUT_DATA) for each in ast.walk(node))
            self._guards[node] = is_plain or reads_like_a_guard(node, env.frame.scope.module)
        return self._guards[node]

    def only_on(self, on: int, reason: str) -> Presence:
        return Presence(on, reason if ~on & self.platforms.amd else "")

    def presence(self, site: Cursor) -> Presence:
        """Where a place may run."""
        found = self.home(site.scope.module)
        found = found.within(self.condition(site)) if found.on & self.platforms.amd else found
        return found.within(self.runs(site.scope)) if found.on & self.platforms.amd else found

    def condition(self, site: Cursor) -> Presence:
        """Where a run of its scope comes to a place. A guard that only leads to an error is none."""
        on, guard, module = EVERYWHERE, "", site.scope.module
        for node, allowed in self._conditions(site):
            if on & ~allowed & self.platforms.amd:
                text = module.source(node).partition("\n")[0].rstrip(":")
                quote = text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "..."
                guard = guard or f"behind `{quote}` ({module.path}:{module.line_of(module.span(node)[0])})"
            if not (on := on & allowed):
                break
        return Presence(on, guard)

    def _conditions(self, site: Cursor) -> Iterator[tuple[ast.AST, int]]:
        frame = self.frame_of(site.scope)
        for statement in reversed(list(site.scope.outward(site.statement))):
            parent, block, _ = site.scope.positions[statement]
            if parent:
                yield parent, self._enters_by_choice(block, parent, frame)
            yield from (
                (each, self.passes([each], frame, errors_stop=False))
                for each in self.exits_before(statement, site.scope)
            )
        for inner in site.outward():
            match inner.up.node:
                case ast.IfExp(test, body) if inner.node is not test:
                    yield test, self.test(test, self.env_at(inner))[inner.node is not body]
                case ast.BoolOp(kind, operands):
                    for operand in takewhile(partial(is_not, inner.node), operands):
                        yield operand, self.test(operand, self.env_at(inner))[isinstance(kind, ast.Or)]
                case ast.ListComp(item, loops) | ast.GeneratorExp(item, loops) if inner.node is item:
                    yield from ((test, self.test(test, self.env_at(inner))[0]) for loop in loops for test in loop.ifs)

    def _enters_by_choice(self, block: Block, parent: ast.stmt, frame: Frame) -> int:
        on = self.enters(block, parent, frame)
        match parent:
            case ast.If(body=body, orelse=orelse):
                _, around, number = frame.scope.positions[parent]
                other = orelse if block is body else body
                if ~on & self.platforms.amd & self.platforms.maybe:
                    on |= ~on & self._fails([*other, *around[number + 1 : number + 2]], frame)
            case ast.Try(body=body, handlers=handlers):
                if not any(isinstance(each, ast.Import | ast.ImportFrom) for each in body):
                    return EVERYWHERE
                if block is body or block is parent.orelse:
                    return on | self._fails(handlers[0].body, frame) if handlers else EVERYWHERE
            case ast.With(items, body) if any(name_of(each.context_expr) == "suppress" for each in items):
                return self.attempt(ast.Try(body, [], [], []), frame)[0]
        return on

    def _fails(self, block: Block, frame: Frame) -> int:
        """Where a block surely raises."""
        for statement in block:
            if isinstance(statement, ast.Raise):
                return EVERYWHERE
            if isinstance(statement, ast.If) and len(block) == 1:
                true, false = map(self.platforms.surely, self.test(statement.test, Env(frame, statement)))
                return (~true | self._fails(statement.body, frame)) & (~false | self._fails(statement.orelse, frame))
            if not isinstance(statement, ast.Expr | ast.Assign):
                break
        return 0

    def effect(self, site: Cursor, hops: int = 2) -> Presence:
        """Where the value at a place can decide anything: `capability >= 9 and not is_hip()` does not on AMD."""
        found = self.condition(site)
        found = found._replace(on=found.on & self.reaches(site.statement, self.frame_of(site.scope)))
        for inner in site.outward():
            if isinstance(around := inner.up.node, ast.BoolOp):
                for operand in takewhile(partial(is_not, inner.node), reversed(around.values)):
                    allowed = self.test(operand, self.env_at(inner))[isinstance(around.op, ast.Or)]
                    found = found.within(self.only_on(allowed, "its result counts only on NVIDIA"))
        names = [each.id for each in targets_of(site.statement) if isinstance(each, ast.Name)]
        if hops and names and site.scope.is_function:
            uses = [each for each in site.scope.module.mentions(names[0], site.scope) if is_a_use(each)]
            on = 0 if uses else EVERYWHERE
            for each in uses[: limits.MAX_PYTHON_CALLERS]:
                on |= self.effect(each, hops - 1).on
            found = found.within(self.only_on(on, "its result counts only on NVIDIA"))
        return found

    def runs(self, start: Scope) -> Presence:
        """Searches upward for ways from code that nothing in the tree uses, which anyone may."""
        if start in self._runs:
            return self._runs[start]
        wanted = self.platforms.amd
        found, guard, is_cut = 0, "", False
        seen: dict[Scope, int] = {}
        pending: list[tuple[int, Iterator[tuple[Scope | None, Presence]]]] = [
            (wanted, iter([(start, Presence(wanted))]))
        ]
        while pending and found != wanted:
            if (step := next(pending[-1][1], None)) is None:
                pending.pop()
                continue
            user, way = step
            if user:
                way = way.within(self._runs.get(user) or self.home(user.module))
            guard, is_cut = guard or way.guard, is_cut or way.on & wanted != wanted
            on = pending[-1][0] & way.on & ~found
            if user is None or user in self._runs or len(seen) > limits.MAX_PYTHON_USERS:
                found |= on
            elif on := on & ~seen.get(user, 0):
                seen[user] = seen.get(user, 0) | on
                pending.append((on, self.users(user)))
        # Code that only uses itself is there for others to use.
        result = Presence(found | ~wanted, guard) if found != wanted and is_cut else Presence(EVERYWHERE)
        self._runs[start] = result
        return result

    def users(self, scope: Scope) -> Iterator[tuple[Scope | None, Presence]]:
        """None stands for the world outside."""
        if scope.parent is None:
            yield from self._importers(scope.module)
            return
        named, is_used = self.by_name(scope), False
        # A name alone does not outweigh a use that nothing guards, but it leaves that in doubt.
        own = self._marked(scope).within(named._replace(on=named.on | self.platforms.maybe))
        launches = [each for each in self.launches.get(scope, ()) if not each.site.scope.module.is_test]
        for site, on in launches:
            yield site.scope, own.within(self.condition(site)).within(self._as_defined(scope, on))
        for site, on in self.references(scope):
            if not (launches and isinstance(site.up.node, ast.Subscript)):
                is_used = True
                user = site.scope.children.get(site.statement, site.scope)  # a base class or a decorator
                yield user, own.within(self.condition(site)).within(self._as_defined(scope, on))
        if not (is_used or launches):
            yield scope.parent, own.within(named).within(self.condition(scope.definition))

    def _as_defined(self, scope: Scope, on: int) -> Presence:
        if not ~on & self.platforms.amd:
            return Presence(on)
        return Presence(on, self.condition(scope.definition).guard or f"on AMD, `{scope.name}` means something else")

    def _importers(self, module: Module) -> Iterator[tuple[Scope | None, Presence]]:
        """Whatever a module is called, an import at the top of another one loads it."""
        is_imported, named = False, self.by_name(module.top)
        for importer, offset, is_indented, *_ in self.project.importers(module):
            if importer is module or (importer.is_test and not module.is_test):
                continue
            if not is_indented:
                is_imported = True
                yield importer.top, Presence(EVERYWHERE)
            elif (site := importer.site_at(offset)) and (way := self.condition(site)).on:
                is_imported = True
                yield site.scope, way.within(named)
        yield from ((each.top, Presence(EVERYWHERE)) for each in self.project.members(module))
        if not is_imported:
            yield None, named if named.guard else self._skipped(module)

    def _skipped(self, module: Module) -> Presence:
        """A test module that skips itself, or that tests a back end for NVIDIA."""
        found = Presence(EVERYWHERE)
        for each in self.project.imports_of(module)[0] if module.is_test else ():
            if not each.is_indented and (tested := self.project.at(each.name)):
                found = found.within(self.home(tested))
        for statement in module.top.body if module.is_test and "skip" in module.text else ():
            if isinstance(statement, ast.Assign) and variable_of(statement.targets[0]) == "pytestmark":
                marks = statement.value.elts if isinstance(statement.value, ast.List) else [statement.value]
                found = found.within(self._unless_skipped(marks, Env(self.frame_of(module.top), statement)))
            elif isinstance(statement, ast.If) and "skip(" in module.source(statement):
                on = self.passes([statement], self.frame_of(module.top), errors_stop=False)
                found = found.within(self.only_on(on, "in a test that is skipped on AMD"))
        return found

    def _marked(self, scope: Scope) -> Presence:
        """By a test's marks, a method for AMD beside it, or what a class says of itself."""
        assert scope.parent and not isinstance(scope.node, ast.Module)
        if scope.is_method and not scope.parent.writers.keys().isdisjoint(python_table().amd_twins(scope.name)):
            return Presence(self.platforms.nvidia, f"`{scope.name}` has a counterpart for AMD")
        found = self._unless_skipped(scope.node.decorator_list, Env(self.frame_of(scope.parent), scope.node))
        return found.within(self._supported(scope)) if scope.is_class else found

    def _unless_skipped(self, marks: list[ast.expr], env: Env) -> Presence:
        on = EVERYWHERE
        for written in marks:
            assigned = env.frame.scope.module.top.writers.get(written.id, ()) if isinstance(written, ast.Name) else ()
            mark = next((each.value for each in assigned if isinstance(each, ast.Assign)), written)
            if isinstance(mark, ast.Call) and mark.args and name_of(mark) in ("skipif", "skipIf", "skipUnless"):
                on &= self.test(mark.args[0], env)[name_of(mark) != "skipUnless"]
        return self.only_on(on, "in a test that is skipped on AMD")

    def by_name(self, scope: Scope) -> Presence:
        word = python_table().nvidia_backend_in(f"{scope.module.path} {scope.qualified_name}")
        if word and self.project.has_amd_backend(scope.module):
            return Presence(self.platforms.nvidia, f"named for NVIDIA (`{word}`), in a project with a back end for AMD")
        return Presence(EVERYWHERE)

    def _supported(self, scope: Scope) -> Presence:
        """By the class's own answer, such as `(False, "needs CUDA")`."""
        tests = (x for x in python_table().support_tests if any(x in home.writers for home in self.lineage(scope)))
        for name in list(tests)[:1]:
            for method, *_ in self.attribute(Alternative(Instance(scope)), name, None):
                if isinstance(method, Defined) and method.scope.is_function:
                    answers = self.returned(self.frame_of(method.scope))
                    firsts = (
                        x for each in answers for x in (item_of(each, 0) if isinstance(each.value, Items) else [each])
                    )
                    on = where(each for each in firsts if truth(each.value) is not False)
                    return self.only_on(on | self.platforms.nvidia, f"`{scope.name}.{name}` is false on AMD")
        return Presence(EVERYWHERE)

    def _by_path(self, module: Module) -> Presence:
        table, parts = python_table(), self.project.location(module).split("/")
        for number, part in enumerate(parts):
            if table.is_for_others(part):
                return Presence(0, "written for another vendor's devices")
            folder = "/".join(parts[:number])
            if twin := next((each for each in table.amd_twins(part) if self.project.inside(folder, each)), None):
                return Presence(self.platforms.nvidia, f"`{part}` has a counterpart for AMD, `{twin}`")
        return Presence(EVERYWHERE)


class Evaluator(Usage):
    """Follows every value. It is asked only about the places that a rule has picked."""

    def __init__(self, project: Project, platforms: Platforms) -> None:
        super().__init__(project, platforms)
        self.usage = Usage(project, platforms)
        self.launches, self.tuners, self.namers = self.usage.launches, self.usage.tuners, self.usage.namers

    def caller_runs(self, call: Cursor) -> int:
        return self.usage.presence(call).on

    def follows(self, function: Scope, parameter: str) -> bool:
        if function in self.launches:
            return super().follows(function, parameter)
        if super().follows(function, parameter) or python_table().value_pattern.search(parameter):
            return True
        callee = function.parent if function.name == "__init__" and function.parent else function
        return self._caller_levels < _NEAR_LEVELS and len(self.namers(callee)) <= _NEAR_FILES

    def follows_calls_of(self, function: Scope) -> bool:
        return True

    def may_be_a_guard(self, node: ast.expr, env: Env) -> bool:
        return True

    def references(self, scope: Scope) -> Iterator[Reference]:
        return self.usage.references(scope)

    def runs(self, start: Scope) -> Presence:
        return self.usage.runs(start)
