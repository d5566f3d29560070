"""Tells a fault that was mended from one that an `#if` or the build only hides."""

import re
from collections.abc import Iterator, Sequence

from wavescope.knowledge.effort import effort_model
from wavescope.knowledge.targets import Target
from wavescope.model import Audit, Finding, GuardedOut
from wavescope.program import Program, Site, SourceFile, passes
from wavescope.program.effects import Effect, Effects
from wavescope.syntax.directives import NO_BRANCH, Branch
from wavescope.triage.worktree import WorkTree

_END = re.compile(r"\s*#\s*endif\s*")


def is_guarded_out(old: Finding, target: str, audit: Audit, sources: WorkTree | None) -> bool:
    """Whether a line of an earlier finding, or the way to it, now stands where a build has nothing in its place."""
    ranges = [each for each in audit.coverage.guarded_out if target in each.targets]
    if not ranges or not sources:
        return False

    def is_hidden(path: str, first: int, last: int) -> bool:
        return any(each.path == path and each.line <= last and first <= each.end_line for each in ranges)

    found = [(place.path, sources.lines_like(place)) for place in old.locations]
    if any(is_hidden(path, line, line) for path, lines in found for line in lines):
        return True
    on_the_way = {(step.path, step.name) for step in old.call_path}
    return all(lines for _, lines in found) and any(
        is_hidden(each.path, each.line, each.end_line)
        for each in audit.functions
        if each.id in old.kernels or (each.path, each.name) in on_the_way
    )


def guarded_out(
    program: Program, effects: Effects, targets: Sequence[Target], findings: Sequence[Finding]
) -> list[GuardedOut]:
    """The files and `#if` branches that a target's build leaves out, with nothing that works in their place."""
    reports = [each for each in findings if each.rule in effort_model().guard_rules and each.status != "guarded"]
    found: dict[tuple[str, int, int], list[str]] = {}
    for target in targets:
        reported: dict[str, set[int]] = {}
        for place in (place for each in reports if target.id in each.targets for place in each.locations):
            reported.setdefault(place.path, set()).add(place.line)
        for file in program.files:
            for start, end in _File(program, effects, file, target, reported.get(file.path, set())).left_out():
                found.setdefault((file.path, file.line_of(start), file.line_of(end - 1)), []).append(target.id)
    return [GuardedOut(path=path, line=a, end_line=b, targets=on) for (path, a, b), on in sorted(found.items())]


class _File:
    """`reported` are the lines of the findings which say that a guard leaves no working code."""

    def __init__(
        self, program: Program, effects: Effects, file: SourceFile, target: Target, reported: set[int]
    ) -> None:
        self._program, self._file, self._target, self._reported = program, file, target, reported
        self._effects = effects
        self._groups: dict[int, list[int]] = {}
        for number, branch in enumerate(file.facts.branches):
            self._groups.setdefault(branch.group, []).append(number)
        self._beside: dict[int, list[int]] = {group: [] for group in self._groups}  # the arms of its neighbours
        starts = {self._span(group)[0]: group for group in self._groups}
        for group, arms in self._groups.items():
            if (end := _END.match(file.code, self._span(group)[1])) and (after := starts.get(end.end())):
                self._beside[group] += self._groups[after]
                self._beside[after] += arms

    def left_out(self) -> Iterator[tuple[int, int]]:
        file, branches = self._file, self._file.facts.branches
        if not self._sees(NO_BRANCH, self._target, 0):
            yield 0, max(len(file.code), 1)
            return
        for first, arms in self._groups.items():
            head = branches[first]
            dead = [branches[arm] for arm in arms if not self._sees(arm, self._target, head.start)]
            if dead and self._sees(head.parent, self._target, head.start) and not self._is_replaced(first):
                yield from ((each.body_start, each.end) for each in dead if self._has_code(each))

    def _is_replaced(self, group: int) -> bool:
        """By another arm, or by an `#if` for AMD right before or after it."""
        branches, line_of = self._file.facts.branches, self._file.line_of
        start, end = self._span(group)
        if any(line_of(start) <= line <= line_of(end) for line in self._reported):
            return False
        arms = [*self._groups[group], *(arm for arm in self._beside[group] if not self._sees(arm, None, start))]
        return any(self._sees(arm, self._target, start) and self._works(branches[arm]) for arm in arms)

    def _span(self, group: int) -> tuple[int, int]:
        branches = self._file.facts.branches
        return branches[group].start, branches[self._groups[group][-1]].end

    def _works(self, branch: Branch) -> bool:
        owner, site = self._file.owner_at(branch.start), Site(self._file, branch.body_start, branch.end)
        if not self._has_code(branch):
            return False
        return not owner or self._effects.of_range(site, passes(owner, self._target)[0]) <= Effect.WORK

    def _has_code(self, branch: Branch) -> bool:
        return bool(self._file.code[branch.body_start : branch.end].strip(" \t\n;"))

    def _sees(self, branch: int, target: Target | None, offset: int) -> bool:
        views = passes(self._file.owner_at(offset) if branch != NO_BRANCH else None, target)
        return any(self._program.preprocessor.branch_state(self._file, branch, view) for view in views)
