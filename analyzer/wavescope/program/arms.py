"""Chooses among the arms of `#if` groups, and finds those that can all be kept as the arms of an `if`."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from wavescope.program.liveness import State
from wavescope.program.source import SourceFile
from wavescope.syntax.brackets import closing, is_balanced
from wavescope.syntax.directives import NO_BRANCH, blank_spans, join_lines
from wavescope.syntax.words import identifiers

NO_ARM = -1

Choices = Mapping[tuple[str, ...], int]  # the position of the arm to take, by the conditions of a group

_CONTINUES_STATEMENT = re.compile(r"\s*(?:else|catch)\b")
_UNREPEATABLE = re.compile(r"\b(?:case|default)\b|__shared__")
_BRACE = re.compile(r"[{}]")
_OPENING = re.compile(r"[({\[]")
_DECLARATION = re.compile(r"\s*(?!(?:return|else|do|goto|delete|throw|_*asm_*)\b)[\w:]+(?:\s*<[^;]*>[\w:]*)?[\s*&]+\w")
_DECLARATOR = re.compile(r"[\w>*&,][\s*&]*\b(\w+)\s*(?=[=,(\[{]|$)")


class Group(NamedTuple):
    arms: list[int]  # numbers in `file.facts.branches`
    conditions: tuple[str, ...]


class Arms:
    """A range of a file, with one arm taken of each group: the chosen one, or else the likeliest."""

    def __init__(self, file: SourceFile, start: int, end: int, states: Sequence[State], choices: Choices) -> None:
        self._file, self._start, self._end, self._states = file, start, end, states
        branches = file.facts.branches
        by_group: dict[int, list[int]] = {}
        for number, branch in enumerate(branches):
            if branch.start < end and branch.end >= start:
                by_group.setdefault(branch.group, []).append(number)
        self.groups = [Group(arms, tuple(branches[arm].condition for arm in arms)) for arms in by_group.values()]
        self.hidden: set[int] = set()
        for arms, conditions in self.groups:
            taken = max(arms, key=lambda arm: (branches[arm].end > start, states[arm]))
            if conditions in choices:
                taken = NO_BRANCH if choices[conditions] == NO_ARM else arms[choices[conditions]]
            elif not states[taken] and branches[taken].start >= start:
                taken = NO_BRANCH
            self.hidden.update(arm for arm in arms if arm != taken or branches[arm].parent in self.hidden)
        spans = [span for span in file.facts.directive_spans if start <= span[0] < end]
        spans += [(max(branches[arm].body_start, start), branches[arm].end) for arm in self.hidden]
        self._blanked = sorted((first - start, min(last, end) - start) for first, last in spans)

    def of(self, text: str) -> str:
        """The range's text, with directives and the other arms blanked."""
        return join_lines(blank_spans(text, self._blanked))

    def options(self, group: Group) -> list[int]:
        """The positions of the arms that the pass may take, likeliest first."""
        states, parent = self._states, self._file.facts.branches[group.arms[0]].parent
        found = [index for index, arm in enumerate(group.arms) if states[arm]]
        found.sort(key=lambda index: -states[group.arms[index]])
        may_take_none = found and group.conditions[-1] and states[group.arms[found[0]]] < states[parent]
        return [*found, NO_ARM] if may_take_none else found

    def fork_end(self, group: Group, *, may_extend: bool) -> int | None:
        """Where an `if` in a group's place would end; None if its arms are not statements.

        What they declare has to stay in scope, so then each arm takes the rest of the block with it.
        """
        file, start = self._file, self._start
        first, last = file.facts.branches[group.arms[0]], file.facts.branches[group.arms[-1]]
        closer = file.directive_at(last.end)
        if not closer or closer[1] > self._end:
            return None
        code = self.of(file.code[start : self._end])
        before, after = code[: first.start - start].rstrip(), code[closer[1] - start :]
        texts = [self._arm_code(group.arms[index]) for index in self.options(group) if index != NO_ARM]
        if before[-1:] not in ";{}" or _CONTINUES_STATEMENT.match(after) or not all(map(_are_statements, texts)):
            return None
        rest = after[: _block_end(after)]
        if identifiers(rest).isdisjoint(name for text in texts for name in _declared(text)):
            return closer[1] if any(texts) else None
        return closer[1] + len(rest) if may_extend and not _UNREPEATABLE.search(rest) else None

    def _arm_code(self, arm: int) -> str:
        file, branch = self._file, self._file.facts.branches[arm]
        code = Arms(file, branch.body_start, branch.end, self._states, {}).of(file.code[branch.body_start : branch.end])
        has_fragment = any(branch.start < include.start < branch.end for include, _ in file.fragments)
        return code.strip() + ";" * has_fragment


def _are_statements(code: str) -> bool:
    """Shared memory in two arms would count twice."""
    if not code:
        return True
    is_whole = code[-1] in ";}" and ";" in code and is_balanced(code) and _block_end(code) == len(code)
    return is_whole and not _CONTINUES_STATEMENT.match(code) and not _UNREPEATABLE.search(code)


def _block_end(code: str) -> int:
    depth = 0
    for brace in _BRACE.finditer(code):
        depth += 1 if brace[0] == "{" else -1
        if depth < 0:
            return brace.start()
    return len(code)


def _declared(code: str) -> set[str]:
    """The names that statements declare outside their own brackets, and perhaps a few more."""
    pieces, position = [], 0
    while opening := _OPENING.search(code, position):
        pieces.append(code[position : opening.end()] + ";" * (opening[0] == "{"))
        position = max(closing(code, opening.start()), opening.end())
    statements = ("".join(pieces) + code[position:]).split(";")
    return {name for each in statements if _DECLARATION.match(each) for name in _DECLARATOR.findall(each.rstrip())}
