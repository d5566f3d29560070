"""Which arguments a Makefile gives to which source: its rules, patterns and target-specific variables."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby
from typing import NamedTuple

from wavescope.discover.build.make_syntax import Assignment
from wavescope.discover.build.make_values import Expander, substitute
from wavescope.discover.build.script_reader import Machine
from wavescope.discover.build.script_tree import locate, matches
from wavescope.discover.build.word_lists import ANY, Value, Word, is_exact, texts
from wavescope.discover.build.world import compiler_vendor
from wavescope.discover.kinds import UNIT_SUFFIXES, suffix_of

NO_COMPILER = frozenset({"echo", "printf", "rm", "mkdir", "clang-format"})

_FIRST, _ALL = "<first prerequisite>", "<prerequisites>"
_AUTOMATIC = {"<": (Word(_FIRST),), "^": (Word(_ALL),), "+": (Word(_ALL),), "?": (Word(_ALL),)}
_SUFFIX_RULE = re.compile(r"(\.\w+)(\.o)")


@dataclass
class Rule:
    targets: Value = ()
    prerequisites: Value = ()
    pattern: str = ""  # of a static pattern rule
    commands: list[Value] = field(default_factory=list)  # unexpanded, since make expands them last


class Override(NamedTuple):
    """A target-specific variable."""

    targets: Value
    assignment: Assignment
    path: str
    sure: bool


class Commands:
    def __init__(
        self,
        machine: Machine,
        rules: list[Rule],
        overrides: list[Override],
        assign: Callable[[Assignment], None],
    ) -> None:
        self._machine, self._rules, self._overrides, self._assign = machine, rules, overrides, assign
        self._needs: dict[str, list[str]] = defaultdict(list)
        self._needed_by: dict[str, list[str]] = defaultdict(list)
        for rule in rules:
            for target in _names(rule.targets):
                machine.spend(len(rule.prerequisites) // 4)
                for name in self._prerequisites(rule, target) if "%" not in target else ():
                    self._needs[target].append(name)
                    self._needed_by[name].append(target)
        self._has_recipe = {target for rule in rules if rule.commands for target in _names(rule.targets)}

    def record_compilations(self) -> None:
        for rule in (rule for rule in self._rules if rule.commands):
            expanded: dict[tuple[tuple[int, bool], ...], list[Value]] = {}
            for target, own in self._instances(rule):
                overrides = tuple(self._overrides_of(target))
                if overrides not in expanded:
                    expanded[overrides] = self._commands(rule, overrides)
                needs = [*own, *self._needs.get(target, ())]
                for command in expanded[overrides]:
                    given = {_FIRST: needs[:1], _ALL: needs}
                    names = [name for text in texts(command[1:]) for name in given.get(text, [text])]
                    sources = [name for name in names if suffix_of(name) in UNIT_SUFFIXES]
                    self._machine.spend(len(names) // 16)
                    self._machine.compile([locate(self._machine.folder, name) for name in sources], command)

    @staticmethod
    def _prerequisites(rule: Rule, target: str) -> list[str]:
        names = _names(rule.prerequisites)
        return [substitute(rule.pattern, name, target) if rule.pattern and "%" in name else name for name in names]

    def _instances(self, rule: Rule) -> Iterator[tuple[str, list[str]]]:
        """The targets that a recipe makes, each with the prerequisites that the rule itself gives it."""
        for target in _names(rule.targets):
            if suffixes := _SUFFIX_RULE.fullmatch(target):
                yield from self._matching(f"%{suffixes[2]}", f"%{suffixes[1]}")
            elif "%" not in target:
                yield target, self._prerequisites(rule, target)
            elif rule.prerequisites and "%" in (source := _names(rule.prerequisites)[0]):
                # A source that every object depends on is one that they include.
                included = _names(rule.prerequisites)[1:]
                yield from (each for each in self._matching(target, source) if each[1][0] not in included)

    def _matching(self, pattern: str, source: str) -> Iterator[tuple[str, list[str]]]:
        """What a pattern rule is asked for, and what it can make of the sources in the folder that it names."""
        machine = self._machine
        machine.spend(len(self._needed_by) // 16)
        found = machine.files.glob(locate(machine.folder, source)) if ANY not in source else []
        beside = (substitute(source, pattern, posixpath.relpath(path, machine.folder or ".")) for path in found)
        for target in dict.fromkeys((*self._needed_by, *beside)):
            if target not in self._has_recipe and matches(target, pattern):
                name = substitute(pattern, source, target)
                units = machine.files.units_meant_by(locate(machine.folder, name))
                if any(suffix_of(unit) == suffix_of(name) for unit in units):
                    yield target, [name]

    def _overrides_of(self, target: str) -> Iterator[tuple[int, bool]]:
        """Those of the targets that need it, which hold only if make comes that way; then its own."""
        if not self._overrides:
            return
        above = [target]
        for each in above:
            self._machine.spend(len(above) // 16 + len(self._overrides) // 4)
            above += [name for name in self._needed_by.get(each, ()) if name not in above]
        is_only_way = all(len(set(self._needed_by.get(each, ()))) < 2 for each in above)
        for each in reversed(above):
            for index, override in enumerate(self._overrides):
                if any(matches(each, name) for name in _names(override.targets)):
                    # A goal such as `debug: all` is one way among others to ask for what is below it.
                    holds = each == target or (is_only_way and each in self._has_recipe)
                    yield index, holds and override.sure and is_exact(override.targets)

    def _commands(self, rule: Rule, overrides: tuple[tuple[int, bool], ...]) -> list[Value]:
        machine = self._machine
        machine.spend(len(machine.variables) // 64)
        outer, machine.variables = machine.variables, machine.variables | _AUTOMATIC
        for index, is_sure in overrides:
            override = self._overrides[index]
            with machine.reading(override.path):
                machine.branch(is_sure or None, partial(self._assign, override.assignment))
        lines = [Expander(machine).words(line) for line in rule.commands]
        machine.variables = outer
        parts = (
            tuple(words)
            for line in lines
            for is_separator, words in groupby(line, key=lambda word: word.text in ("&&", "||", "|"))
            if not is_separator
        )
        return [command for command in parts if self._may_compile(command)]

    def _may_compile(self, command: Value) -> bool:
        vendors = {compiler_vendor(word.text) for word in command} - {None}
        if vendors:
            return self._machine.world.vendor in vendors and command[0].text not in NO_COMPILER
        return any(word.text == "-c" or word.text.startswith("-D") for word in command)


def _names(value: Value) -> list[str]:
    return [posixpath.normpath(word.text) for word in value]
