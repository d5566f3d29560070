"""Who names a function, and what its callers, its launches and its autotune configurations pass to it."""

import ast
from abc import abstractmethod
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from wavescope import limits
from wavescope.knowledge.python import python_table
from wavescope.python.modules import Cursor, Module, Scope, name_of
from wavescope.python.objects import Objects
from wavescope.python.project import Project
from wavescope.python.values import (
    FREE,
    OPAQUE,
    Alternative,
    Arguments,
    Defined,
    Entries,
    Items,
    Lambda,
    Platforms,
    Values,
    elements,
    only,
    union,
    where,
)

_ASKS_ONLY_THE_TYPE = ("isinstance", "issubclass")


class Reference(NamedTuple):
    site: Cursor
    on: int  # where the name there means the definition


class Callers(Objects):
    def __init__(self, project: Project, platforms: Platforms) -> None:
        super().__init__(project, platforms)
        self.launches: dict[Scope, list[Reference]] = {}  # by kernel; each site is the call
        self.tuners: dict[Scope, list[Cursor]] = {}  # that are applied by a call
        self.namers = cache(self._namers)
        self._references_in = cache(self._find_references)
        self._caller_levels = 0

    @abstractmethod
    def follows(self, function: Scope, parameter: str) -> bool: ...

    @abstractmethod
    def caller_runs(self, call: Cursor) -> int: ...

    def _namers(self, scope: Scope) -> list[tuple[Module, str]]:
        """The files that may name a definition, each with what it is called there. Tests come last."""
        is_global = scope.parent is scope.module.top
        found = self.project.namers(scope.module, scope.name) if is_global else [(scope.module, scope.name)]
        return sorted(found, key=lambda each: each[0].is_test and each[0] is not scope.module)

    def references(self, scope: Scope) -> Iterator[Reference]:
        """A test's do not count for the code that it tests."""
        for module, name in self.namers(scope):
            if scope.module.is_test or not module.is_test:
                yield from self._references_in(scope, module, name)

    def _find_references(self, scope: Scope, module: Module, name: str) -> list[Reference]:
        found = []
        within = scope.parent if scope.parent and scope.parent.is_function else None
        for site in module.mentions(name, within):
            if isinstance(site.node, ast.Name | ast.Attribute) and scope not in site.scope.enclosing():
                values = self.value_at(site) if is_a_use(site) else ()
                if on := where(x for x in values if isinstance(x.value, Defined) and x.value.scope is scope):
                    found.append(Reference(site, self.platforms.surely(on)))
        return found

    def passed(self, scope: Scope, name: str) -> Values:
        if tuned := self.tuned(scope, name):
            return tuned
        if not self.follows(scope, name):
            return FREE
        if self._caller_levels >= limits.MAX_PYTHON_CALLER_LEVELS or not self.may_follow_calls:
            return OPAQUE
        self._caller_levels += 1
        try:
            return self._from_callers(scope, name)
        finally:
            self._caller_levels -= 1

    def _from_callers(self, scope: Scope, name: str) -> Values:
        calls, is_handed_on = [*self.launches.get(scope, ())], False
        callee = scope.parent if scope.name == "__init__" and scope.parent else scope
        for site, on in self.references(callee):
            if call := site.call():
                calls.append(Reference(call, on))
            is_handed_on |= not (call or scope in self.launches)
            if len(calls) > limits.MAX_PYTHON_CALLERS:
                break
        calls = [each for each in calls if not each.site.scope.module.is_test] or calls
        found = list(OPAQUE if is_handed_on or calls[limits.MAX_PYTHON_CALLERS :] else () if calls else FREE)
        if python_table().vendor_pattern.search(name) and self.project.has_amd_backend(scope.module):
            found = list(only(found, self.platforms.maybe))  # a caller out of sight will have thought of AMD
        found += () if calls else self.default(scope, name)
        given = {
            each: self.given(scope, name, self.arguments_at(each.site)) for each in calls[: limits.MAX_PYTHON_CALLERS]
        }
        # Where the callers run matters only if they disagree.
        agree = len(set(map(_identity, given.values()))) < 2
        for (site, on), values in given.items():
            found += only(values, on if agree else on & self.caller_runs(site))
        return union(found) or OPAQUE

    def arguments_at(self, call: Cursor) -> Arguments:
        assert isinstance(call.node, ast.Call)
        return self.arguments(call.node, self.env_at(call))

    def tuning(self, kernel: Scope, decorator: str, parameter: str) -> Iterator[tuple[Cursor, Values]]:
        for site in (*kernel.decorators, *self.tuners.get(kernel, ())):
            if isinstance(site.node, ast.Call) and decorator in name_of(site.node):
                yield site, self.arguments_at(site).get(parameter, 0)

    def tuned(self, kernel: Scope, name: str) -> Values:
        """What its autotune configurations and its heuristics give for a parameter or an option."""
        found: list[Alternative] = []
        tables = [elements(configs) for _, configs in self.tuning(kernel, "autotune", "configs")]
        for table in (*tables, *(values for _, values in self.tuning(kernel, "heuristics", "values"))):
            for value, on, *_ in table:
                for each in value.entries.get(name, ()) if isinstance(value, Entries) else ():
                    if isinstance(rule := each.value, Lambda):
                        bound = {parameter.arg: FREE for parameter in rule.node.args.args}
                        found += only(self.evaluate(rule.node.body, rule.env.binding(bound)), on)
                    else:
                        found += only([each], on)
        return union(found)


def _identity(values: Values) -> frozenset[object]:
    return frozenset((id(each.value) if isinstance(each.value, Items) else each.value, each.on) for each in values)


def is_a_use(site: Cursor) -> bool:
    """As opposed to an assignment to the name, an annotation or a test of a type."""
    if not isinstance(getattr(site.node, "ctx", None), ast.Load):
        return False
    statement = site.statement
    if isinstance(statement, ast.FunctionDef):
        return site.path[0] in (*statement.decorator_list, *statement.args.defaults, *statement.args.kw_defaults)
    if isinstance(statement, ast.AnnAssign) and site.path[0] is statement.annotation:
        return False
    return not any(isinstance(each, ast.Call) and name_of(each) in _ASKS_ONLY_THE_TYPE for each in site.path)
