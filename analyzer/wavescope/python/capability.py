"""Finds the tests of the compute capability that an AMD GPU passes."""

import ast
import re
from collections.abc import Iterator
from typing import Any

from wavescope.knowledge.python import python_table
from wavescope.python.modules import Module, Site, name_of
from wavescope.python.notes import Notes, place_of
from wavescope.python.operators import NotPlain, compare, plain
from wavescope.python.project import Project
from wavescope.python.usage import Presence
from wavescope.python.values import Alternative, Mark, combinations, only
from wavescope.syntax.words import find_word, split_words

_CAPABILITY_WORDS = ("_capability", ".major", '["major"]', "['major']")

_COMPARISON = re.compile(r"(?<!-)[<>]|[=!]=| in ")
_SOURCE_LINE = re.compile(r"(?:capability|major).*")
_DEFINED = re.compile(r"def (\w+)")
_ASSIGNED = re.compile(r"([\w.,() \t]+)(?::[^=]+)?=(?!=)")
_FIRST_OF_TWO_DIGITS = 20
_USUAL_NAMES = ("sm", "cc", "cap", "arch", "sm_version")
_NVIDIA_CODE = ("tf32", "inline_asm", "extra.cuda", "asm(", "asm volatile")  # that a test may choose
_SKIPS = ("skipif", "skipIf", "skipUnless")


def capability_names(project: Project) -> dict[Module, set[str]]:
    """The files that may test the capability, each with the variables and functions that may hold it there."""
    found: dict[Module, set[str]] = {}
    for module in project.holding(_CAPABILITY_WORDS):
        found.setdefault(module, set())
        for name, is_global in _holders(module.code):
            for user, alias in project.namers(module, name) if is_global else [(module, name)]:
                found.setdefault(user, set()).add(alias)
    return found


def _holders(code: str) -> Iterator[tuple[str, bool]]:
    """What is set from, or returns, a line that names the capability; and whether other files may compare that."""
    for source in _SOURCE_LINE.finditer(code):
        line = code[code.rfind("\n", 0, source.start()) + 1 : source.start()]
        is_number = not _COMPARISON.search(source[0])
        if line.lstrip().startswith("return "):
            if function := _DEFINED.match(code, code.rfind("def ", 0, source.start())):
                yield function[1], is_number
        elif assigned := _ASSIGNED.match(line):
            yield from ((name, is_number and not line[0].isspace()) for name in split_words(assigned[1]))


def observe_capability(module: Module, names: set[str], notes: Notes) -> None:
    if not notes.evaluator.home(module).on & notes.platforms.amd:
        return
    for site in (each for each in _tests(module, names) if not (module.is_test and _only_skips(each))):
        passed, generation, is_wrapped = 0, 0, isinstance(site.node, ast.Call)
        for on, threshold in _wrapped_test(site, notes) if is_wrapped else _passed(site, notes):
            passed, generation = passed | on, max(generation, threshold)
        if passed:
            presence = notes.evaluator.effect(site)
            presence = presence.within(notes.evaluator.runs(site.scope)) if presence.on & passed else presence
            if presence.on & passed:
                use = notes.add(
                    "capability", module.source(site.node), [place_of(site)], presence.within(Presence(passed)), {}
                )
                use.number, use.detail = generation, "wrapped" * is_wrapped
                use.is_likely = any(word in module.text for word in _NVIDIA_CODE)


def _tests(module: Module, names: set[str]) -> Iterator[Site]:
    """The comparisons on lines that name the capability, or a variable that was set from it."""
    code = module.code
    for name in (each for each in python_table().capability_tests if each in code):
        yield from filter(None, (site.call() for site in module.mentions(name)))
    words = names.union(_USUAL_NAMES).difference(("self", "_"))
    offsets = [
        *(at for word in words for at in find_word(code, word)),
        *(x.start() for x in _SOURCE_LINE.finditer(code)),
    ]
    seen = set()
    for offset in sorted(offsets):
        start, end = code.rfind("\n", 0, offset) + 1, code.find("\n", offset)
        if _COMPARISON.search(code, start, end if end > 0 else len(code)) and (site := module.site_at(offset)):
            test = next((each for each in site.outward() if isinstance(each.node, ast.Compare)), None)
            if test and test.node not in seen:
                seen.add(test.node)
                yield test


def _wrapped_test(call: Site, notes: Notes) -> Iterator[tuple[int, int]]:
    wanted = notes.evaluator.arguments_at(call).get("capability", 0)
    for each in only(notes.evaluator.value_at(call), notes.platforms.amd):
        if each.value is True and wanted:
            yield each.on, _generation(wanted[0], each.on)


def _passed(test: Site, notes: Notes) -> Iterator[tuple[int, int]]:
    """The targets that count as the GPU which a comparison asks for, with that GPU's number, such as 90."""
    assert isinstance(test.node, ast.Compare)
    env, operands = notes.evaluator.env_at(test), [test.node.left, *test.node.comparators]
    values = [notes.evaluator.evaluate(each, env) for each in operands]
    for bits in notes.platforms.targets.values():
        for kind, *sides in zip(test.node.ops, values, values[1:], strict=False):
            for (left, right), on in combinations([only(side, bits) for side in sides]):
                is_left = left.mark is Mark.CAPABILITY
                threshold = (right if is_left else left).origin
                # One that is handed in from elsewhere may well have been chosen with AMD's numbers in mind.
                is_fixed = threshold and threshold.module is test.scope.module
                if is_left != (right.mark is Mark.CAPABILITY) and is_fixed:
                    asks_for_less = isinstance(kind, ast.Lt | ast.LtE if is_left else ast.Gt | ast.GtE)
                    is_negated = asks_for_less or isinstance(kind, ast.NotEq | ast.NotIn)
                    if compare(kind, (left, right), on) is (not is_negated):
                        yield on, _generation(right if is_left else left, on)


def _generation(threshold: Alternative, on: int) -> int:
    try:
        return _as_two_digits(plain(threshold.value, on))
    except (NotPlain, OverflowError, TypeError, ValueError):
        return 0


def _as_two_digits(written: Any) -> int:
    """90 for 9, 9.0, "90", 900 and (9, 0); of several, the newest."""
    match written:
        case (int(major), int(minor)) if minor < _FIRST_OF_TWO_DIGITS // 2 and major < _FIRST_OF_TWO_DIGITS:
            return major * 10 + minor
        case tuple():
            return max(map(_as_two_digits, written))
    number = float(written)
    return round(number * 10 if number < _FIRST_OF_TWO_DIGITS else number / 10 if number >= 200 else number)


def _only_skips(site: Site) -> bool:
    return any(name_of(each) in _SKIPS for each in site.path) or "skip" in site.scope.module.source(site.statement)
