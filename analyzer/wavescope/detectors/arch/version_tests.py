"""Finds the `#if` groups that depend on a macro which only NVIDIA's compiler or headers define."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from wavescope.detectors.detection import Context
from wavescope.knowledge.targets import Target
from wavescope.program import Program, Site, SourceFile, State, View
from wavescope.program.views import macro_role, mentions_amd
from wavescope.syntax.directives import NO_BRANCH


class Origin(NamedTuple):
    """Where a test of an NVIDIA macro is written."""

    macro: str
    site: Site


class VersionTest(NamedTuple):
    file: SourceFile
    arms: list[int]  # numbers in `file.facts.branches`
    site: Site  # the directive that depends on the macro
    origin: Origin  # the same directive, or what defines the project's macro that it tests


@lru_cache(maxsize=20_000)
def _words(condition: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[A-Za-z_]\w*", condition))


def nvidia_macros(program: Program) -> list[str]:
    candidates = (name for name in program.names if name.startswith(("__CUDA", "CUDA", "__NVCC")))
    return sorted(name for name in candidates if macro_role(name) == "nvidia_pattern")


def shared_version_tests(context: Context) -> list[VersionTest]:
    """Tests that name HIP or a target are left out, so every target takes the same branch of the rest."""
    return version_tests(context.program, context.targets[0])


def version_tests(program: Program, target: Target) -> list[VersionTest]:
    """Those that were written with no thought of HIP: they do not name it, and no shim defines their macro."""
    roots = frozenset(nvidia_macros(program))
    derived: dict[str, Origin] = {}
    tests: list[VersionTest] = []
    while roots:
        names = roots.union(derived)
        files = [file for file in program.files if not names.isdisjoint(file.names)]
        tests = [test for file in files for test in _tests_in(file, roots, derived, program, target)]
        found = dict(_macros_in_terms_of(files, roots, derived, program, target)) | dict(
            _macros_under(tests, program, target)
        )
        fresh = {name: found[name] for name in found if name not in names and not _is_set_for_amd(name, program)}
        if not fresh:
            break
        derived |= fresh
    return tests


def _origin(
    name: str, site: Site, roots: frozenset[str], derived: dict[str, Origin], program: Program, target: Target
) -> Origin | None:
    if name not in roots:
        return derived.get(name)
    preprocessor, view = program.preprocessor, View(target, True)
    shim = preprocessor.macro(name, site.file, site.start, view)
    is_shimmed = preprocessor.command_line(site.file, view).get(name) is not None or (
        shim and preprocessor.state_at(shim.file, shim.start, view) > State.UNLIKELY
    )
    return None if is_shimmed else Origin(name, site)


def groups_of(file: SourceFile) -> Iterable[list[int]]:
    groups: dict[int, list[int]] = {}
    for number, branch in enumerate(file.facts.branches):
        groups.setdefault(branch.group, []).append(number)
    return groups.values()


def _tests_in(
    file: SourceFile, roots: frozenset[str], derived: dict[str, Origin], program: Program, target: Target
) -> Iterator[VersionTest]:
    branches = file.facts.branches
    for arms in groups_of(file):
        named = [(name, branches[arm]) for arm in arms for name in _words(branches[arm].condition)]
        relevant = [(name, branch) for name, branch in named if name in roots or name in derived]
        if not relevant or any(mentions_amd(branches[arm].condition) for arm in arms):
            continue
        for name, branch in relevant:
            site = Site(file, branch.start, branch.body_start)
            if origin := _origin(name, site, roots, derived, program, target):
                is_seen = program.is_live(origin.site, target)  # or else no edit there would help
                yield VersionTest(file, arms, site, origin if is_seen else Origin(origin.macro, site))
                break


def _macros_under(tests: list[VersionTest], program: Program, target: Target) -> Iterator[tuple[str, Origin]]:
    """Under nested tests, a macro's origin is the innermost one that HIP comes to."""
    by_arm = {(test.file, arm): test for test in tests for arm in test.arms}
    for file in dict.fromkeys(test.file for test in tests):
        for macro in file.facts.macros:
            around = [by_arm[file, arm] for arm in branches_around(file, macro.start) if (file, arm) in by_arm]
            if around:
                yield (
                    macro.name,
                    next((each for each in around if program.is_live(each.site, target)), around[0]).origin,
                )


def branches_around(file: SourceFile, offset: int) -> Iterator[int]:
    """Innermost first."""
    number = file.branch_at(offset)
    while number != NO_BRANCH:
        yield number
        number = file.facts.branches[number].parent


def _macros_in_terms_of(
    files: list[SourceFile], roots: frozenset[str], derived: dict[str, Origin], program: Program, target: Target
) -> Iterator[tuple[str, Origin]]:
    names = roots.union(derived)
    for macro in (macro for file in files for macro in file.macros if not names.isdisjoint(macro.names)):
        site = Site(macro.file, macro.start, macro.end)
        for name in sorted(macro.names & names):
            if origin := _origin(name, site, roots, derived, program, target):
                yield macro.name, origin


def _is_set_for_amd(name: str, program: Program) -> bool:
    """Whether some definition of a macro stands under a condition that names HIP."""
    for file, indexes in program.preprocessor.macros.get(name, {}).items():
        branches = file.facts.branches
        for index in indexes:
            number = file.facts.macros[index].branch
            while number != NO_BRANCH:
                if mentions_amd(branches[number].condition) or mentions_amd(branches[branches[number].group].condition):
                    return True
                number = branches[number].parent
    return False
