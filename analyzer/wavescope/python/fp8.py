"""Looks for places where FP8's two encodings meet. Either one alone works on every target."""

import ast
import re
from collections.abc import Iterator

from wavescope.knowledge.python import python_table
from wavescope.python.callers import is_a_use
from wavescope.python.modules import Cursor, Module, Scope, name_of, targets_of
from wavescope.python.notes import Notes, place_of
from wavescope.python.usage import Presence
from wavescope.python.values import External, Mark, only, where

FP8_WORDS = ("._scaled_mm(", "448", "bitcast=True")

_OCP_LIMIT = re.compile(r"448(?<![\w.]448)(?:\.0*)?(?![\w.])")
_OTHER_LIMIT = re.compile(r"(?<![\w.])(?:240|224)\b|fp4")  # FNUZ's; and FP4's scales are OCP everywhere
_CLAMPS = ("clamp", "clamp_", "clip", "min", "max", "minimum", "maximum")
_NAMES_A_TYPE = re.compile(r"(?:fp8|float8|e4m3|f8|(?<![.\w])dtype\b(?!=))\w*|(?:\.to\(|dtype=)[\w.]+", re.IGNORECASE)
_REINTERPRETED = re.compile(r"float8e4nv(?=,\s*bitcast=True)")


def observe_fp8(module: Module, notes: Notes) -> None:
    fnuz = notes.platforms.those(lambda target: target.fp8 == "FNUZ")
    if not fnuz & notes.evaluator.home(module).on:
        return
    for site in module.mentions("_scaled_mm") if "._scaled_mm(" in module.text else ():
        if call := site.call():
            _matrix_product(call, fnuz, notes)
    if not any(word in module.text for word in ("fp8", "FP8", "float8")):
        return
    uses = {site.statement: (limit, site) for limit, site in _limits(module) if _scales(site, notes)}
    for limit, site in uses.values():
        if not _OTHER_LIMIT.search(site.scope.code):
            on = where(each for each in notes.evaluator.value_at(site) if each.value == 448)
            _against_fnuz("fp8-limit", [limit, site], on & fnuz, notes)
    for site in module.matches(_REINTERPRETED) if "float8e4nv" in module.text else ():
        if "float8e4b8" not in site.scope.code:
            _against_fnuz("fp8-bits", [site], fnuz, notes)


def _matrix_product(call: Cursor, fnuz: int, notes: Notes) -> None:
    given = notes.evaluator.arguments_at(call)
    operands = only((*given.get("input", 0), *given.get("mat2", 1)), fnuz)
    if marked := [each for each in operands if each.mark is Mark.OCP_TENSOR]:
        presence = notes.evaluator.presence(call).within(Presence(where(marked)))
        types = [place_of(each.origin) for each in marked if each.origin]
        notes.add("scaled-mm", "torch._scaled_mm", [*types, place_of(call, "use", "multiplied here")], presence, {})


def _limits(module: Module) -> Iterator[tuple[Cursor, Cursor]]:
    """Each 448, with the places in functions where it is used."""
    for literal in module.matches(_OCP_LIMIT) if _OCP_LIMIT.search(module.text) else ():
        yield from [(literal, literal)] if literal.scope.is_function else ()
        for name in filter(None, map(name_of, targets_of(literal.statement))):
            mentions = module.mentions(name, literal.scope if literal.scope.is_function else None)
            yield from ((literal, each) for each in mentions if each.scope.is_function and is_a_use(each))


def _scales(site: Cursor, notes: Notes) -> bool:
    """Whether values are scaled or clamped by it, here or in a kernel that it is passed to. 448 is also a size."""
    for each in site.outward():
        match each.node:
            case ast.BinOp(op=ast.Div() | ast.Mult()):
                return True
            case ast.Call() if name_of(each.node) in _CLAMPS:
                return True
            case ast.Call(args=arguments, keywords=keywords):
                for kernel in notes.kernels.launches.get(each, ()):
                    names = [x.arg for x in keywords if x.arg and x.value is site.node]
                    names += (
                        name for name, x in zip(kernel.parameter_names, arguments, strict=False) if x is site.node
                    )
                    if any(_scales(use, notes) for name in names for use in kernel.module.mentions(name, kernel)):
                        return True
                return False
    return False


def _against_fnuz(kind: str, sites: list[Cursor], on: int, notes: Notes) -> None:
    """Notes a use if the function, its launchers or its kernels make FNUZ values, and only those."""
    site, kernels = sites[-1], notes.kernels
    launched = kernels.launched_by(site.scope)
    behind = notes.kernels_behind(site.scope, on) if site.scope in kernels.functions else {}
    launchers = [call.scope for kernel in behind for call, _ in notes.evaluator.launches.get(kernel, ())]
    related = dict.fromkeys([*([site.scope] if kind == "fp8-limit" else []), *launched, *launchers])
    types = [found for scope in related if scope.is_function for found in _types(scope, on, notes)]
    ocp = sum(
        {bits for bits in notes.platforms.targets.values() for _, at, is_fnuz in types if at & bits and not is_fnuz}
    )
    for evidence, at, _ in [each for each in types if each[2] and each[1] & ~ocp][:1]:
        places = [place_of(sites[0]), *(place_of(x, "use") for x in sites[1:] if x is not sites[0])]
        places.append(place_of(evidence, "evidence", "FNUZ here"))
        presence = notes.evaluator.presence(site).within(Presence(at & ~ocp))
        if not presence.on:
            return
        notes.add(
            "fp8-limit" if kind == "fp8-limit" else "fp8-bits",
            "448",
            places,
            presence,
            behind or dict.fromkeys(launched, on),
        )


def _types(scope: Scope, on: int, notes: Notes) -> Iterator[tuple[Cursor, int, bool]]:
    """The E4M3 types that a function makes values of, each with where, and whether it is FNUZ."""
    table = python_table()
    for site in scope.module.matches(_NAMES_A_TYPE, scope):
        is_read = isinstance(getattr(site.node, "ctx", None), ast.Load) and isinstance(
            site.node, ast.Name | ast.Attribute
        )
        if is_read and not any(isinstance(each, ast.Compare) for each in site.path):
            for value, at, *_ in only(notes.evaluator.value_at(site.call() or site), on):
                name = value.name if isinstance(value, External) else ""
                if name in (*table.ocp_types, *table.fnuz_types) and (at := at & notes.evaluator.condition(site).on):
                    yield site, at, name in table.fnuz_types
