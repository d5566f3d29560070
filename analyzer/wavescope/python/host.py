"""Looks at host code: the packages that it imports, and its tests of the compute capability."""

import ast
import re
from collections.abc import Iterator

from wavescope.knowledge.python import package_named, python_table
from wavescope.python.modules import Module, Site, name_of
from wavescope.python.notes import Notes, place_of
from wavescope.python.operators import NotPlain, compare, plain
from wavescope.python.project import Project
from wavescope.python.usage import Presence
from wavescope.python.values import Alternative, Mark, combinations, only
from wavescope.syntax.words import find_word

_CAPABILITY_WORDS = ("_capability", ".major", '["major"]', "['major']")

_COMPARISON = re.compile(r"(?<!-)[<>]|[=!]=| in ")
_SOURCE_LINE = re.compile(r"(?:capability|major).*")
_DEFINED = re.compile(r"def (\w+)")
_ASSIGNED = re.compile(r"([ \t]*)(?:([\w.,() ]+)(?::[^=\n]+)?=(?!=))?")
_USUAL_NAMES = ("sm", "cc", "cap", "arch", "sm_version")
_LATE_IMPORT = re.compile(r"""import_module\(["']([\w.]+)["']\)""")
_NVIDIA_CODE = ("tf32", "inline_asm", "extra.cuda", "asm(", "asm volatile")  # that a test may choose
_SKIPS = ("skipif", "skipIf", "skipUnless")


def observe_imports(module: Module, notes: Notes) -> None:
    """One use for each package and each way in which it is guarded."""
    evaluator, table = notes.evaluator, python_table()
    groups: dict[tuple[str, int], tuple[Presence, list[Site]]] = {}
    wanted = {
        (x.offset, package.id) for x in evaluator.project.imports_of(module)[1] if (package := table.package_of(x.name))
    }
    for offset, package_id in sorted(wanted):
        site = module.site_at(offset)
        if site and isinstance(site.statement, ast.Import | ast.ImportFrom):
            presence = evaluator.usage.presence(site)
            if (word := package_named(package_id).ported_by) and evaluator.project.mentions(word):
                presence = Presence(notes.platforms.nvidia, "the tree turns to the package's port for AMD")
            elif "importorskip" in module.text:
                presence = Presence(notes.platforms.nvidia, "in a test that is skipped without the package")
            groups.setdefault((package_id, presence.on & notes.platforms.all), (presence, []))[1].append(site)
    for (package_id, _), (presence, sites) in groups.items():
        notes.add("package", package_id, map(place_of, sites), presence, {})


def observe_late_imports(module: Module, notes: Notes) -> None:
    for found in _LATE_IMPORT.finditer(module.text):
        package = python_table().package_of(found[1])
        call = site.call() if package and (site := module.site_at(found.start())) else None
        if package and call and not any(isinstance(each, ast.Try) for each in call.scope.outward(call.statement)):
            notes.add("package", package.id, [place_of(call)], notes.evaluator.presence(call), {})


def capability_names(project: Project) -> dict[Module, set[str]]:
    """The files that may test the capability, each with the variables and functions that may hold it there."""
    found: dict[Module, set[str]] = {}
    for module in project.holding(_CAPABILITY_WORDS):
        names = found.setdefault(module, set())
        for line in _SOURCE_LINE.finditer(module.code):
            indent, assigned = _ASSIGNED.match(module.code, module.code.rfind("\n", 0, line.start()) + 1).groups()  # type: ignore[union-attr]
            fresh = re.findall(r"\w+", assigned or "")
            if module.code.startswith("return ", module.code.rfind("\n", 0, line.start()) + 1 + len(indent)):
                fresh, indent = (
                    _DEFINED.findall(module.code, module.code.rfind("def ", 0, line.start()), line.start())[:1],
                    "",
                )
            names.update(fresh)
            for name in () if indent or _COMPARISON.search(line[0]) else fresh:
                for other, alias in project.namers(module, name):
                    found.setdefault(other, set()).add(alias)
    return found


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
        value = plain(threshold.value, on)
        if isinstance(value, tuple):
            is_pair = len(value) == 2 and isinstance(value[0], int) and value[0] < 20
            value = value[0] * 10 + value[1] % 10 if is_pair else max(value)
            value = value[0] * 10 + value[1] if isinstance(value, tuple) else value
        number = float(value)
    except (NotPlain, IndexError, TypeError, ValueError):
        return 0
    return round(number * 10 if number < 20 else number / 10 if number >= 200 else number) if number < 2000 else 0


def _only_skips(site: Site) -> bool:
    return any(name_of(each) in _SKIPS for each in site.path) or "skip" in site.scope.module.source(site.statement)
