"""Finds the tests of the compute capability that an AMD GPU passes."""

import ast
import re
from collections.abc import Iterator
from functools import partial, reduce
from operator import or_
from typing import Any

from wavescope.python.modules import Cursor, Module
from wavescope.python.notes import Notes, place_of
from wavescope.python.operators import NotPlain, compare, plain
from wavescope.python.project import Project
from wavescope.python.usage import Presence
from wavescope.python.values import Alternative, Arguments, Mark, combinations, one, only, where
from wavescope.syntax.words import find_word, split_words

_CAPABILITY_WORDS = ("get_device_capability", "compute_capability", ".major", '["major"]', "['major']")
_WRAPPED_FROM = 90  # every target has what came before Hopper, and a project's own wrapper may say so on purpose

_COMPARISON = re.compile(r"(?<!-)[<>]|[=!]=| in ")
_SOURCE_LINE = re.compile(r"(?:capability|major).*")
_DEFINED = re.compile(r"def (\w+)")
_ASSIGNED = re.compile(r"([\w.,() \t]+)(?::[^=]+)?=(?!=)")
_FIRST_OF_TWO_DIGITS = 20
_USUAL_NAMES = ("sm", "cc", "cap", "arch", "sm_version")
_NVIDIA_CODE = ("tf32", "inline_asm", "extra.cuda", "asm(", "asm volatile")  # that a test may choose
_WRAPPED = re.compile(r"(_device_capability(?:_family)?)\(\(?(\d{1,3})(?:, (\d)\))?[,)]")
_NEAR = 160  # characters between a test and the skip that it decides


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
    for site in _tests(module, names) if _is_shared(module, notes) else ():
        _note(site, list(_passed(site, notes)), notes)


def observe_wrapped_tests(module: Module, notes: Notes) -> None:
    """Such as `has_device_capability(90)`. Most are settled by their number, without a parse."""
    for found in _WRAPPED.finditer(module.text) if _is_shared(module, notes) else ():
        name = ("has" if module.text.endswith("has", 0, found.start()) else "is") + found[1]
        wanted = int(found[2]) * 10 + int(found[3]) if found[3] else int(found[2])
        answers = notes.evaluator.library.by_name(name, Arguments([partial(one, wanted)]))
        passed = where(each for each in answers if each.value is True) & notes.platforms.amd
        is_reported = (
            passed
            and not module.text.endswith("get", 0, found.start())
            and wanted >= _WRAPPED_FROM
            and not _only_skips(module, found.start())
        )
        if is_reported and (site := module.site_at(found.start())) and (call := site.call()):
            _note(call, [(passed, wanted)], notes)


def _is_shared(module: Module, notes: Notes) -> bool:
    """Code that is there for NVIDIA may ask what it likes."""
    return bool(notes.evaluator.home(module).on & notes.evaluator.by_name(module.top).on & notes.platforms.amd)


def _note(test: Cursor, passing: list[tuple[int, int]], notes: Notes) -> None:
    module, passed = test.scope.module, reduce(or_, (on for on, _ in passing), 0)
    presence = notes.evaluator.effect(test).within(Presence(passed)) if passed else Presence(0)
    presence = presence.within(notes.evaluator.runs(test.scope)) if presence.on else presence
    if presence.on:
        use = notes.add("capability", module.source(test.node), [place_of(test)], presence, {})
        use.number, use.detail = max(number for _, number in passing), "wrapped" * isinstance(test.node, ast.Call)
        use.is_likely = any(word in module.text for word in _NVIDIA_CODE)


def _tests(module: Module, names: set[str]) -> Iterator[Cursor]:
    """The comparisons on lines that name the capability, or a variable that was set from it."""
    code = module.code
    words = names.union(_USUAL_NAMES).difference(("self", "_"))
    offsets = [
        *(at for word in words for at in find_word(code, word)),
        *(x.start() for x in _SOURCE_LINE.finditer(code)),
    ]
    seen = set()
    for offset in sorted(offsets):
        start, end = code.rfind("\n", 0, offset) + 1, code.find("\n", offset)
        is_test = _COMPARISON.search(code, start, end if end > 0 else len(code)) and not _only_skips(module, offset)
        if is_test and (site := module.site_at(offset)):
            test = next((each for each in site.outward() if isinstance(each.node, ast.Compare)), None)
            if test and test.node not in seen:
                seen.add(test.node)
                yield test


def _passed(test: Cursor, notes: Notes) -> Iterator[tuple[int, int]]:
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


def _only_skips(module: Module, offset: int) -> bool:
    return module.is_test and "skip" in module.text[max(offset - _NEAR, 0) : offset + _NEAR]
