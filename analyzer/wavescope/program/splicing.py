"""Puts together the text of a range before its macros are expanded.

Inside a function, an included file takes the place of its `#include`. An `#if` that may go either way becomes an `if`
on an unknown name, so that the doubt hides none of its arms.
"""

import re
from collections.abc import Callable

from wavescope import limits
from wavescope.program.arms import Arms, Choices, Group
from wavescope.program.liveness import States
from wavescope.program.source import SourceFile
from wavescope.syntax.directives import Include, join_lines
from wavescope.syntax.expansion import ExpansionTooLarge
from wavescope.syntax.text import Text

ExpandFragment = Callable[[Text, SourceFile, SourceFile, int], Text]  # its text, itself, its includer, the place there

_DEEPEST_FORK = 8  # `Preprocessor.arms_left_out` names the arms past it
_NOT_A_WORD = re.compile(r"\W+")


class Assembly:
    def __init__(
        self, states: States, is_open_question: Callable[[SourceFile, Group], bool], expand_fragment: ExpandFragment
    ) -> None:
        self.shown: set[tuple[SourceFile, int]] = set()  # the arms that are in the text
        self._states = states
        self._is_open_question = is_open_question
        self._expand_fragment = expand_fragment
        self._open_files: list[SourceFile] = []
        self._budget = limits.MAX_EXPANDED_TOKENS

    def of(self, file: SourceFile, start: int, end: int) -> Text:
        string = file.text(start, end)
        if "#" not in string or (file.directive_at(start) and not (file.fragment and start == 0)):
            return Text.at(join_lines(string), file.path, start)
        return self._assemble(file, start, end, {}, may_extend=True)

    def _assemble(self, file: SourceFile, start: int, end: int, choices: Choices, *, may_extend: bool) -> Text:
        arms, branches = Arms(file, start, end, self._states[file], choices), file.facts.branches
        whole = Text.at(arms.of(file.text(start, end)), file.path, start)
        self.shown.update((file, arm) for group in arms.groups for arm in group.arms if arm not in arms.hidden)
        steps: list[tuple[int, int, Group | tuple[Include, SourceFile]]] = [
            (branches[group.arms[0]].start, branches[group.arms[0]].parent, group)
            for group in arms.groups
            if group.conditions not in choices and len(choices) < _DEEPEST_FORK and len(arms.options(group)) > 1
        ]
        steps += [(each[0].start, each[0].branch, each) for each in file.fragments]
        result, copied = Text(), start
        for position, branch, step in sorted(steps, key=lambda each: each[0]):
            if not copied <= position < end or branch in arms.hidden:
                continue
            if not isinstance(step, Group):
                result.append(whole, copied - start, position - start)
                result.append(self._fragment(step[1], file, position))
                copied = position
            elif self._is_in_body(file, step) and (stop := arms.fork_end(step, may_extend=may_extend)):
                result.append(whole, copied - start, position - start)
                self._fork(result, file, step, arms.options(step), stop, choices)
                copied = stop
        if not result.string:
            return whole
        result.append(whole, copied - start)
        return result

    def _is_in_body(self, file: SourceFile, group: Group) -> bool:
        start = file.facts.branches[group.arms[0]].start
        owner = file.owner_at(start)
        return owner is not None and start >= owner.facts.body_start and self._is_open_question(file, group)

    def _fork(
        self, result: Text, file: SourceFile, group: Group, options: list[int], end: int, choices: Choices
    ) -> None:
        first = file.facts.branches[group.arms[0]]
        name, place = "_if_" + _NOT_A_WORD.sub("_", first.condition), Text.at("", file.path, first.start)
        for number, option in enumerate(options):
            head = "" if number == len(options) - 1 else f"if ({name}{number}) "
            arm = self._assemble(file, first.body_start, end, {**choices, group.conditions: option}, may_extend=False)
            _append_at(result, f"{'else ' * bool(number)}{head}{{", place)
            result.append(arm)
            _append_at(result, "} ", place)

    def _fragment(self, fragment: SourceFile, includer: SourceFile, offset: int) -> Text:
        if fragment in self._open_files:
            return Text()
        self._budget -= len(fragment.code) // 8 + 1
        if self._budget < 0 or len(self._open_files) > limits.MAX_MACRO_DEPTH:
            raise ExpansionTooLarge
        self._open_files.append(fragment)
        text = self._expand_fragment(self.of(fragment, 0, len(fragment.code)), fragment, includer, offset)
        self._open_files.pop()
        return text


def _append_at(result: Text, string: str, place: Text) -> None:
    """Every character counts as written at the one place."""
    for character in string:
        result.append_instead(character, place, 0)
