"""Chooses among the overloads of a function."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wavescope.interp.code import Code
from wavescope.interp.domain import Domain
from wavescope.interp.scopes import Callee, ClassType, Scope
from wavescope.interp.templates import CONVERTED, EXACT, MISFIT, UNDECIDED, Templates
from wavescope.interp.types import AUTO, BRACES, FLOAT, FUNCTION, PACK, VOID, Type
from wavescope.interp.values import Operand, Value, as_type, identity, type_value
from wavescope.program import Node
from wavescope.syntax import ir


class Overload(NamedTuple):
    function: ir.Function
    node: Node | None


class Overloads:
    def __init__(self, templates: Templates, code: Code, domain: Domain) -> None:
        self._templates = templates
        self._code = code
        self._domain = domain
        self._chosen: dict[tuple[object, ...], list[Overload]] = {}

    def best(self, callee: Callee, arguments: Sequence[Operand]) -> list[Overload]:
        """Several, if the arguments' types are not known well enough to tell."""
        candidates = callee.candidates
        if len(candidates) > 1:
            candidates = [each for each in candidates if self._may_take(each, len(arguments))] or candidates
            candidates = [each for each in candidates if self._runs_here(each)] or candidates
        follows = self._domain.explorer.follows
        followed = [each for each in candidates if type(each) is not Node or follows(each, arguments)]
        if len(followed) < 2 and not callee.name.startswith("operator"):
            loaded = (self.load(each) for each in followed)
            return [each for each in loaded if each and self.takes(each, len(arguments))]
        if (
            (best := self.ranked(callee, followed, arguments))
            or callee.name.startswith("operator")
            or (callee.this and callee.name == callee.this.type.name)
        ):
            return best
        loaded = (self.load(each) for each in followed)  # the code compiles, so a type was misjudged
        return [
            each
            for each in loaded
            if each and self.takes(each, len(arguments)) and self._domain.explorer.matters(each.function)
        ]

    def ranked(
        self, callee: Callee, candidates: Sequence[Node | ir.Function], arguments: Sequence[Operand]
    ) -> list[Overload]:
        key = *candidates, callee.scope, *(each.type.name for each in arguments), *map(identity, callee.arguments)
        if key not in self._chosen:
            ranks = {each: self._rank(each, callee, arguments) for each in map(self.load, candidates) if each}
            top = max(ranks.values(), default=MISFIT)
            best = [each for each, rank in ranks.items() if rank == top > MISFIT // 2]
            self._chosen[key] = sorted(best, key=lambda each: ("float" not in _head(each), _head(each)))
        return self._chosen[key]

    def _may_take(self, candidate: Node | ir.Function, count: int) -> bool:
        return count <= candidate.facts.most_arguments if type(candidate) is Node else True

    def _runs_here(self, candidate: Node | ir.Function) -> bool:
        if type(candidate) is not Node or candidate.kind == "kernel":
            return True
        return candidate.facts.is_host_too or candidate.runs_on_device == self._code.view.device

    def load(self, candidate: Node | ir.Function) -> Overload | None:
        if type(candidate) is ir.Function:
            return Overload(candidate, None)
        assert type(candidate) is Node
        body, function = self._code.function(candidate)
        explorer = self._domain.explorer
        if body.too_large:
            explorer.gap("budget", candidate, f"`{candidate.name}` is too large to follow")
        elif not function:
            explorer.gap("syntax", candidate, f"`{candidate.name}` did not parse")
        elif body.errors:
            explorer.misread(candidate, body.errors)
        return Overload(function, candidate) if function else None

    def takes(self, overload: Overload, count: int) -> bool:
        return self._defaults(overload, count) is not None

    def defaults(self, overload: Overload, count: int) -> list[ir.Syntax]:
        return self._defaults(overload, count) or []

    def _defaults(self, overload: Overload, count: int) -> list[ir.Syntax] | None:
        """Of the parameters past `count`; None if the function cannot take that many arguments."""
        function, node = overload
        parameters = function.parameters
        if count == len(parameters) or (parameters and parameters[-1].is_pack and count >= len(parameters) - 1):
            return []
        if count > len(parameters):
            return [] if "..." in _head(overload) else None
        for each in (function, *(self._code.prototypes(node) if node and not parameters[-1].value else ())):
            if len(each.parameters) == len(parameters) and each.parameters[count].value:
                return [parameter.value or ir.NOTHING for parameter in each.parameters[count:]]
        return None

    def scope(self, overload: Overload, callee: Callee, arguments: Sequence[Operand]) -> tuple[Scope, int]:
        """The scope of a call with its template parameters deduced, and how well the arguments fit."""
        function, node = overload
        outer = callee.scope
        if node:
            scope = Scope({}, outer, node.file, node.facts.scope, outer.owner if outer else None, callee.this)
        else:
            assert outer
            scope = outer.inner()
            scope.this = outer.this if callee.is_lambda else callee.this
        fit = 0
        if template := function.template:
            if outer and outer.owner and node and not callee.arguments:  # `template <class T> void A<T>::f()`
                scope.names |= {each.name: outer.names[each.name] for each in template if each.name in outer.names}
            self._templates.bind(template, callee.arguments, scope)
            fit = self._deduce(function, arguments, scope)
            self._templates.complete(template, scope)
        return scope, fit

    def _deduce(self, function: ir.Function, arguments: Sequence[Operand], scope: Scope) -> int:
        unknowns, fit = [each.name for each in function.template if each.name not in scope.names], 0
        for position, (parameter, argument) in enumerate(zip(function.parameters, arguments, strict=False)):
            pattern, of = parameter.type, argument.type
            if parameter.is_pack and type(pattern) is ir.Name:
                scope.names.setdefault(
                    pattern.name, Value(PACK, tuple(type_value(each.type) for each in arguments[position:]))
                )
            elif pattern and of is not BRACES and any(name in pattern.text for name in unknowns):
                is_decayed = of.kind == "array" and of.element and not parameter.is_reference
                actual = type_value(of.element.pointer if is_decayed and of.element else of)
                fit += min(self._templates.match(pattern, actual, unknowns, scope), EXACT - 1) - UNDECIDED
        return fit

    def _rank(self, overload: Overload, callee: Callee, arguments: Sequence[Operand]) -> int:
        function = overload.function
        is_packed = any(each.is_pack for each in function.template)
        too_many = len(callee.arguments) > len(function.template or function.specialization or ()) and not is_packed
        if too_many or not self.takes(overload, len(arguments)):
            return MISFIT
        scope, rank = self.scope(overload, callee, arguments)
        for pattern, argument in zip(function.specialization or (), callee.arguments, strict=False):
            fit = self._templates.match(pattern, argument, (), scope)
            rank += fit if fit != UNDECIDED else -1
        for written, argument in zip(function.template, callee.arguments, strict=False):
            if (
                argument.type.kind != "opaque"
                and not written.is_pack
                and (written.type is None) == bool(argument.type.dtype)
            ):
                return MISFIT
        deduced = [each.name for each in function.template[len(callee.arguments) :] if each.name]
        for parameter, operand in zip(function.parameters, arguments, strict=False):
            if parameter.type and not any(name in parameter.type.text for name in deduced):
                rank += _fit(as_type(self._templates.value(parameter.type, scope)), operand.type) - UNDECIDED
        return rank * 2 - bool(function.template) if self._is_enabled(function, scope) else MISFIT

    def _is_enabled(self, function: ir.Function, scope: Scope) -> bool:
        for written in (function.result, *(each.type or each.value for each in function.template)):
            while type(written) is ir.PointerType or (type(written) is ir.Name and written.name == "type"):
                written = written.element if type(written) is ir.PointerType else getattr(written, "qualifier", None)
            if type(written) is ir.Name and written.name.startswith("enable_if") and written.arguments:
                return bool(np.any(self._templates.value(written.arguments[0], scope).data))
        return True


def _head(overload: Overload) -> str:
    function = overload.function
    return function.source.string[function.start : function.body.start if function.body else function.end]


def _fit(wanted: Type, given: Type) -> int:
    if wanted is given or identity(type_value(wanted)) == identity(type_value(given)):
        return EXACT
    if given.kind == "opaque":
        return CONVERTED if wanted is FLOAT else UNDECIDED
    if wanted is AUTO or wanted.kind == "opaque" or given is BRACES or given is FUNCTION:
        return UNDECIDED
    if wanted.element and given.element:
        inner = _fit(wanted.element, given.element)
        is_converted = inner in (CONVERTED, CONVERTED + 1) and given.element.kind != "opaque"
        return UNDECIDED if wanted.element is VOID else MISFIT if is_converted else inner
    if wanted.kind == "record":
        is_base = type(given) is ClassType and any(_fit(wanted, base) >= CONVERTED for base in given.bases)
        return CONVERTED if is_base else 0 if type(wanted) is ClassType and given.kind != "record" else MISFIT
    if wanted.element or given.element:
        return UNDECIDED if given.kind == "int" or wanted.kind == "bool" else MISFIT
    if given.kind == "record":
        return 0 if type(given) is ClassType else MISFIT
    return CONVERTED + (wanted.kind == given.kind)
