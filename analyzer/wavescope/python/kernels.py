"""Finds the functions that run on a GPU, what they call, and where they are launched."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from wavescope.knowledge.python import Language, python_table
from wavescope.python.modules import Module, Scope, Site, name_of
from wavescope.python.usage import Evaluator, Reference
from wavescope.python.values import Alternative, Defined, External, Values, names_of, only, union, where
from wavescope.syntax.words import find_word

_DECORATOR = re.compile(r"@[\w.]*(?:jit|kernel|prim_func|macro|function|user_op)")
_WRAPPER = re.compile(r"\bjit\((?=[\w.]+[,)]|[^()]*\)\([\w.]+\))")
_CALL_OF_AN_ITEM = re.compile(r"\]\(")
_RUN = re.compile(r"\.(?:run|warmup)\((?=[^;]{0,2000}?\bgrid=)")
_RETURNS_A_VALUE = re.compile(r"\breturn +(?!None\b)\S")
_LAUNCH_OPTION = re.compile(r"\b(?:num_warps|num_ctas|maxnreg|launch_pdl)=")


@dataclass(eq=False)
class DeviceFunction:
    scope: Scope
    language: Language
    is_kernel: bool | None  # None where only its use tells
    callees: dict[Scope, None] = field(default_factory=dict)
    handed: set[Scope] = field(default_factory=set)  # of those, the ones that a launch passes to it
    foreign: dict[str, Values] = field(default_factory=dict)  # the names from outside the tree, as written


class Kernels:
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator, self._table = evaluator, python_table()
        self.functions: dict[Scope, DeviceFunction] = {}
        self.launches: dict[Site, list[Scope]] = {}
        self._global_meanings: dict[tuple[Module, str], Values] = {}

    def candidates(self) -> list[Module]:
        holding = self._evaluator.project.holding(("jit", ".kernel", "prim_func", "import kernel"))
        return [each for each in holding if _DECORATOR.search(each.text) or _WRAPPER.search(each.text)]

    def find_functions(self, module: Module) -> None:
        for scope in module.top.descendants():
            for site in scope.decorators if scope.is_function else ():
                if found := self._decorated(site, scope):
                    self.functions[scope] = found
        for site in module.matches(_WRAPPER):  # `kernel = triton.jit(function)`
            for call in (each for each in (site, site.up) if isinstance(each.node, ast.Call) and each.node.args):
                for value, *_ in self._evaluator.arguments_at(call).get("", 0):
                    if isinstance(value, Defined) and (found := self._decorated(site, value.scope)):
                        self.functions.setdefault(value.scope, found)

    def _decorated(self, decorator: Site, scope: Scope) -> DeviceFunction | None:
        call = decorator.node if isinstance(decorator.node, ast.Call) else None
        callee = decorator.down(call.func) if call else decorator
        if name_of(callee.node) in ("staticmethod", "classmethod", "property", "parametrize"):
            return None
        for name in (*names_of(self._evaluator.value_at(callee)), *self._wrapped(callee)):
            if language := self._table.language_of(name):
                is_helper = (
                    name in language.helpers or any(each.arg == "device" for each in call.keywords if call)
                    if call
                    else name in language.helpers
                )
                if language.launch_marker and not is_helper and language.launch_marker not in scope.code:
                    return None
                if language.launch_marker and any(language.launch_marker in each.code for each in scope.descendants()):
                    return None  # it only builds the kernel
                return DeviceFunction(scope, language, False if is_helper else None if language.by_use else True)
        return None

    def _wrapped(self, decorator: Site) -> Iterator[str]:
        """The libraries' decorators that a project's own one applies."""
        for value, *_ in self._evaluator.value_at(decorator):
            if isinstance(value, Defined) and "jit" in value.scope.name:
                for site in value.scope.module.mentions("jit", value.scope):
                    yield from names_of(self._evaluator.value_at(site))

    def find_callees(self, function: DeviceFunction) -> None:
        scope = function.scope
        is_judged = function.language.is_portable
        for written in scope.dotted_names():
            values = self.meaning(written, scope, with_locals=is_judged)
            for value, *_ in values:
                if isinstance(value, Defined) and value.scope in self.functions and value.scope is not scope:
                    function.callees[value.scope] = None
                elif is_judged and isinstance(value, External) and not value.name.startswith("builtins."):
                    function.foreign[written] = values

    def meaning(self, written: str, scope: Scope, *, with_locals: bool = True) -> Values:
        """Of a dotted name in a function's body. Its own variables are not followed, other than aliases."""
        evaluator, (root, *rest) = self._evaluator, written.rstrip(".").split(".")
        frame = evaluator.frame_of(scope)
        if root == "self" and frame.receiver and rest and scope.parent:
            is_method = any(rest[0] in each.writers for each in evaluator.lineage(scope.parent))
            return self._along((Alternative(frame.receiver),), rest) if is_method else ()
        if root in scope.parameter_names:
            return ()
        if with_locals and (writers := scope.writers.get(root)):
            return self._along(evaluator.at_end(root, frame), rest) if any(map(_is_alias, writers)) else ()
        around = [each for each in scope.enclosing() if each is not scope and not each.is_class]
        if any(root in each.writers or root in each.parameter_names for each in around[:-1]):
            return self._along(evaluator.outside(root, frame), rest)
        key = scope.module, written
        if key not in self._global_meanings:
            self._global_meanings[key] = self._along(evaluator.global_value(root, scope.module), rest)
        return self._global_meanings[key]

    def _along(self, values: Values, attributes: list[str]) -> Values:
        for name in attributes:
            values = union(x for each in values for x in only(self._evaluator.attribute(each, name, None), each.on))
        return values

    def launching_modules(self) -> list[Module]:
        found = {module: None for module in self._evaluator.project.holding(["num_warps="]) if "](" in module.text}
        for scope, function in self.functions.items():
            for module, name in self._evaluator.namers(scope) if function.language.by_subscript else ():
                if module is scope.module or f"{name}[" in module.text or not module.is_test:
                    found[module] = None
        return [
            module for module in found if "](" in module.text or ".run(" in module.text or ".warmup(" in module.text
        ]

    def find_launches(self, module: Module) -> None:
        for site in (*module.matches(_CALL_OF_AN_ITEM), *module.matches(_RUN)):
            match site.node:
                case ast.Call(ast.Subscript(kernel) | ast.Attribute(kernel)) if site.scope not in self.functions:
                    values = self._evaluator.evaluate(kernel, self._evaluator.env_at(site))
                    found = {x.value.scope: x for x in values if isinstance(x.value, Defined)}
                    kernels = [each for each in found if each in self.functions]
                    if kernels or (
                        not found
                        and _LAUNCH_OPTION.search(module.code, *site.span)
                        and "](" in module.code[slice(*site.span)]
                    ):
                        self.launches[site] = kernels
                    for each in kernels:
                        on = where(x for x in values if isinstance(x.value, Defined) and x.value.scope is each)
                        reference = Reference(site, self._evaluator.platforms.surely(on))
                        self._evaluator.launches.setdefault(each, []).append(reference)

    def settle(self) -> None:
        """Tells kernels from helpers where the language has one decorator for both."""
        called = {callee for function in self.functions.values() for callee in function.callees}
        for scope, function in self.functions.items():
            if function.is_kernel is None:
                is_helper = (
                    scope in called or bool(_RETURNS_A_VALUE.search(scope.code)) or scope.parent in self.functions
                )
                function.is_kernel = scope in self._evaluator.launches or not is_helper
        for site, kernels in self.launches.items():
            assert isinstance(site.node, ast.Call)
            for argument in (*site.node.args, *(each.value for each in site.node.keywords)):
                if handed := self._helper_named(argument, site):
                    self.functions[handed].is_kernel = handed in self._evaluator.launches
                    for kernel in kernels:
                        self.functions[kernel].callees[handed] = None
                        self.functions[kernel].handed.add(handed)

    def _helper_named(self, argument: ast.expr, launch: Site) -> Scope | None:
        """An activation or the like, which the kernel is given to call."""
        if not isinstance(argument, ast.Name) or (argument.id in launch.scope.writers and launch.scope.parent):
            return None
        values = self._evaluator.global_value(argument.id, launch.scope.module)
        return next(
            (x.value.scope for x in values if isinstance(x.value, Defined) and x.value.scope in self.functions), None
        )

    def find_other_launches(self, function: DeviceFunction) -> None:
        """Where a language has no launch syntax, the places that name the kernel."""
        if function.is_kernel and not function.language.by_subscript:
            for site, _ in self._evaluator.references(function.scope):
                self.launches.setdefault(site.call() or site, []).append(function.scope)

    def launched_by(self, function: Scope | None) -> list[Scope]:
        return [kernel for site, kernels in self.launches.items() if site.scope is function for kernel in kernels]

    def reached(self, kernel: Scope) -> list[Scope]:
        found = {kernel: None}
        order = [kernel]
        for scope in order:
            fresh = [each for each in self.functions[scope].callees if each not in found]
            found |= dict.fromkeys(fresh)
            order += fresh
        return order


def written_sites(scope: Scope, written: str) -> Iterator[Site]:
    """Where a dotted name stands in a function's body."""
    module, written = scope.module, written.rstrip(".")
    for offset in find_word(module.code, written, scope.body_start, scope.span[1]):
        site = module.site_at(offset + len(written) - 1)
        if site and isinstance(site.node, ast.Name | ast.Attribute) and site.span[0] == offset:
            yield site


def _is_alias(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Assign | ast.AnnAssign):
        value = statement.value
        return isinstance(value, ast.Attribute) or (
            isinstance(value, ast.IfExp) and isinstance(value.body, ast.Attribute)
        )
    return isinstance(statement, ast.Import | ast.ImportFrom)
