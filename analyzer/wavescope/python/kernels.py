"""Finds the functions that run on a GPU, what they call, and where they are launched."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from msgspec.structs import replace

from wavescope.knowledge.python import Language, python_table
from wavescope.python.callers import Reference
from wavescope.python.modules import Cursor, Module, Scope, name_of, targets_of
from wavescope.python.usage import Evaluator
from wavescope.python.values import Alternative, Defined, External, Values, names_of, only, union
from wavescope.syntax.words import find_word, split_words

_MARKS_DEVICE_CODE = re.compile("jit|kernel|prim_func|macro|function|user_op|extern|builtin|vectorize")
_DECORATOR = re.compile(rf"@[\w.]*(?:{_MARKS_DEVICE_CODE.pattern})")
_WRAPPER = re.compile(r"jit\((?<!\wjit\()(?=[\w.]+[,)]|[^()]*\)\([\w.]+\))")
_CALL_OF_AN_ITEM = re.compile(r"\]\(")
_RUN = re.compile(r"\.(?:run|warmup)\((?=[^;]{0,2000}?\bgrid=)")
_ALIAS = re.compile(r"\n *+(\w++(?=(?:: \S++)? = \w++\.[\w.]++(?: if | *\n))|(?:from|import) .*)")
_PUT_ASIDE = re.compile(r"(?:= |partial\()(?:\w+\.)*+(\w+)\[")
_TUNER = re.compile(r"(?:autotune|heuristics)\(")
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
        self.launches: dict[Cursor, list[Scope]] = {}
        self.chosen: dict[tuple[ast.stmt, Scope], int] = {}  # where a launch means this one of its kernels
        self._launched: dict[Scope | None, list[Scope]] = {}
        self._global_meanings: dict[tuple[Module, str], Values] = {}

    def candidates(self) -> list[Module]:
        return [x for x in self._evaluator.project.modules if _DECORATOR.search(x.text) or _WRAPPER.search(x.text)]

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
        for site in module.matches(_TUNER):  # `kernel = triton.autotune(...)(function)`
            for value, *_ in self._evaluator.arguments_at(outer).get("", 0) if (outer := site.call()) else ():
                if isinstance(value, Defined):
                    self._evaluator.tuners.setdefault(value.scope, []).append(site)

    def _decorated(self, decorator: Cursor, scope: Scope) -> DeviceFunction | None:
        call = decorator.node if isinstance(decorator.node, ast.Call) else None
        callee = decorator.down(call.func) if call else decorator
        if not _MARKS_DEVICE_CODE.search(name_of(callee.node)):
            return None
        for name in (*names_of(self._evaluator.value_at(callee)), *self._wrapped(callee)):
            if language := self._table.language_of(name):
                if language.ported_by and self._evaluator.project.mentions(language.ported_by):
                    language = replace(language, work=None)
                options = {each.arg: ast.unparse(each.value) for each in call.keywords} if call else {}
                if name in language.helpers or options.get("device") == "True":
                    return DeviceFunction(scope, language, False)
                if (name in language.targeted and "cuda" not in options.get("target", "")) or (
                    name in language.builders and not _opens_a_grid(scope)
                ):
                    return None
                return DeviceFunction(scope, language, None if language.by_use else True)
        return None

    def _wrapped(self, decorator: Cursor) -> Iterator[str]:
        """The libraries' decorators that a project's own one applies."""
        for value, *_ in self._evaluator.value_at(decorator):
            if isinstance(value, Defined) and "jit" in value.scope.name:
                for site in value.scope.module.mentions("jit", value.scope):
                    yield from names_of(self._evaluator.value_at(site))

    def find_callees(self, function: DeviceFunction) -> None:
        scope = function.scope
        is_judged = function.language.is_portable
        aliases = {name for names in _ALIAS.findall(scope.code) for name in split_words(names)} if is_judged else ()
        for written in scope.dotted_names():
            values = self.meaning(written, scope, with_locals=written.partition(".")[0] in aliases)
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
        if scope.is_nested and any(
            root in x.writers or root in x.parameter_names
            for x in scope.enclosing()
            if x is not scope and x.is_function
        ):
            return self._along(evaluator.outside(root, frame), rest)
        if root not in scope.module.top.writers and "*" not in scope.module.top.writers:
            return ()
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
        return list(found)

    def find_launches(self, module: Module) -> None:
        for site, kernel in self._possible_launches(module):
            values = self._evaluator.evaluate(kernel, self._evaluator.env_at(site))
            defined = [(x.value.scope, x.on) for x in values if isinstance(x.value, Defined)]
            kernels = list(dict.fromkeys(scope for scope, _ in defined if scope in self.functions))
            is_tritons = "](" in module.code[slice(*site.span)] and _LAUNCH_OPTION.search(module.code, *site.span)
            if kernels or (is_tritons and not defined):
                self._add_launch(site, kernels)
            for scope, on in defined if name_of(site.node) != "partial" else ():
                if scope in self.functions:
                    reference = Reference(site, self._evaluator.platforms.surely(on))
                    self._evaluator.launches.setdefault(scope, []).append(reference)
                    self.chosen[site.statement, scope] = reference.on

    def _possible_launches(self, module: Module) -> Iterator[tuple[Cursor, ast.expr]]:
        """`kernel[grid](...)`, `kernel.run(...)`, and the calls of a `kernel[grid]` that was put aside."""
        for site in (*module.matches(_CALL_OF_AN_ITEM), *module.matches(_RUN)):
            match site.node:
                case ast.Call(ast.Subscript(kernel) | ast.Attribute(kernel)) if site.scope not in self.functions:
                    yield site, kernel
        for found in _PUT_ASIDE.finditer(module.code):
            item = module.site_at(found.end() - 1) if found[1] in self._names else None
            if item and isinstance(item.node, ast.Subscript) and not item.call():
                holders = filter(None, map(name_of, targets_of(item.statement) if len(item.path) == 1 else ()))
                calls = (each.call() for name in holders for each in module.mentions(name, item.scope))
                yield from ((call, call.node.func) for call in calls if call and isinstance(call.node, ast.Call))
                yield from [(item.up, item.node)] if name_of(item.up.node) == "partial" else ()

    @cached_property
    def _names(self) -> set[str]:
        return {scope.name for scope in self.functions}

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

    def _helper_named(self, argument: ast.expr, launch: Cursor) -> Scope | None:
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
                self._add_launch(site.call() or site, [function.scope])

    def launched_by(self, function: Scope | None) -> list[Scope]:
        return self._launched.get(function, [])

    def _add_launch(self, site: Cursor, kernels: list[Scope]) -> None:
        self.launches.setdefault(site, []).extend(kernels)
        self._launched.setdefault(site.scope, []).extend(kernels)

    def reached(self, kernel: Scope) -> list[Scope]:
        found = {kernel: None}
        order = [kernel]
        for scope in order:
            fresh = [each for each in self.functions[scope].callees if each not in found]
            found |= dict.fromkeys(fresh)
            order += fresh
        return order


def written_sites(scope: Scope, written: str) -> Iterator[Cursor]:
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


def _opens_a_grid(scope: Scope) -> bool:
    """As opposed to a TileLang function that only builds a kernel."""
    return "Kernel(" in scope.code and "prim_func" not in scope.code
