"""Walks each translation unit's directives to learn which `#if` branches a compiler pass sees."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from enum import IntEnum
from functools import cache
from typing import NamedTuple

from wavescope import limits
from wavescope.program.source import SourceFile
from wavescope.program.views import Predefined, macro_role, mentions_amd
from wavescope.program.visibility import reach
from wavescope.syntax.conditions import UNKNOWN, Condition, Truth, compile_condition
from wavescope.syntax.directives import NO_BRANCH, join_lines

_WORD = re.compile(r"[A-Za-z_]\w*")
_ENDIF = re.compile(r"\s*#\s*endif\s*")
_READINGS_BEFORE_RECORDING = 4


class State(IntEnum):
    DEAD = 0
    UNLIKELY = 1  # needs a macro that nothing known defines
    LIKELY = 2  # taken unless such a macro is defined
    LIVE = 3


class _Test(NamedTuple):
    number: int
    parent: int
    group: int
    condition: Condition | None  # None for `#else`
    beside_amd_branch: bool
    sets_default: str  # the X of an `#ifndef X` around a `#define X`


class _Define(NamedTuple):
    branch: int
    name: str
    parameters: tuple[str, ...]
    value: Condition | None  # None for `#undef`


class _Include(NamedTuple):
    branch: int
    file: SourceFile


_Step = _Test | _Define | _Include
States = dict[SourceFile, list[State]]  # by branch number; the file's own state is last, at NO_BRANCH


class Script:
    """The directives that can change a condition's value, in order, for every file."""

    def __init__(self, files: Sequence[SourceFile]) -> None:
        self.files = files
        self._used_by: dict[str, set[str]] = {}
        for macro in (macro for file in files for macro in file.macros):
            self._used_by.setdefault(macro.name, set()).update(macro.names)
        self.names = self._names_tested_in(files)
        self.steps = {file: self._steps(file) for file in files}
        self.footprint = cache(self._footprint)

    def _names_tested_in(self, files: Sequence[SourceFile]) -> set[str]:
        """Directly, or through macros."""
        conditions = {branch.condition for file in files for branch in file.facts.branches}
        fresh = names = set(_WORD.findall(" ".join(conditions)))
        while fresh := {name for each in fresh for name in self._used_by.get(each, ())} - names:
            names |= fresh
        return names

    def _footprint(self, header: SourceFile) -> tuple[set[SourceFile], set[str]]:
        """The files and the macros that a reading of a header can depend on, or change."""
        files = reach([header], lambda each: each.included)
        defined = {step.name for file in files for step in self.steps[file] if type(step) is _Define}
        return set(files), self._names_tested_in(files) | defined

    def _steps(self, file: SourceFile) -> list[_Step]:
        facts = file.facts
        amd_groups = {branch.group for branch in facts.branches if mentions_amd(branch.condition)}
        amd_groups |= _twins_of_hip_groups(file)
        defaults = {(macro.branch, f"!defined({macro.name})"): macro.name for macro in facts.macros}
        steps: list[tuple[int, _Step]] = []
        for number, branch in enumerate(facts.branches):
            condition = compile_condition(branch.condition) if branch.condition else None
            flags = branch.group in amd_groups, defaults.get((number, branch.condition), "")
            steps.append((branch.start, _Test(number, branch.parent, branch.group, condition, *flags)))
        for macro in facts.macros:
            if macro.name in self.names:
                value = compile_condition(join_lines(file.code[macro.body_start : macro.end]))
                steps.append((macro.start, _Define(macro.branch, macro.name, tuple(macro.parameters or ()), value)))
        steps += [(each.start, _Define(each.branch, each.name, (), None)) for each in facts.undefines]
        pairs = zip(facts.includes, file.included, strict=True)
        steps += [(include.start, _Include(include.branch, header)) for include, header in pairs if header]
        return [step for _, step in sorted(steps, key=lambda pair: pair[0])]

    def run(self, units: Mapping[SourceFile, Predefined]) -> States:
        """Each branch gets the best state that it has in any translation unit."""
        this_pass = _Pass(self)
        for root, predefined in units.items():
            _Unit(this_pass, predefined).read(root)
        return this_pass.states


def _twins_of_hip_groups(file: SourceFile) -> set[int]:
    """An `#ifdef __CUDACC__` right beside an `#ifdef __HIPCC__` is not meant to be renamed."""
    if "__HIPCC__" not in file.names:
        return set()
    branches = file.facts.branches
    ends = {branch.group: branch.end for branch in branches}
    starts = {branches[group].start: group for group in ends}
    twins = set()
    for group, end in ends.items():
        after = starts.get(closer.end()) if (closer := _ENDIF.match(file.code, end)) else None
        pair = {branches[each].condition: each for each in (group, after) if each is not None}
        if pair.keys() == {"defined(__CUDACC__)", "defined(__HIPCC__)"}:
            twins.add(pair["defined(__CUDACC__)"])
    return twins


class _Tables(NamedTuple):
    """The part of a unit's state that concerns one header."""

    defined: frozenset[tuple[str, tuple[_Define, State]]]
    ruled_out: frozenset[str]
    read: frozenset[tuple[SourceFile, State]]


class _Pass:
    """In a large tree all units include the same headers. A reading that starts like an earlier one is reused."""

    def __init__(self, script: Script) -> None:
        self.script = script
        self.states = {file: [State.DEAD] * (len(file.facts.branches) + 1) for file in script.files}
        self.readings: Counter[SourceFile] = Counter()
        self.recorded: dict[tuple[SourceFile, State, Predefined, _Tables], _Tables] = {}


class _Unit:
    """The macro table of one translation unit, as conditions see it."""

    def __init__(self, this_pass: _Pass, predefined: Predefined) -> None:
        self._pass = this_pass
        self._script = this_pass.script
        self._predefined = predefined
        self._is_recording = self._is_rereading = False
        self._defined: dict[str, tuple[_Define, State]] = {}
        self._settled: dict[str, tuple[_Define, State]] = {}
        self._ruled_out: set[str] = set()  # defined only in branches that this pass skips
        self._read: dict[SourceFile, State] = {}
        self._arguments: dict[str, Truth] = {}
        self._expanding: list[str] = []
        self._expansions = 0
        self._beside_amd_branch = False

    def read(self, root: SourceFile) -> None:
        open_files = [self._walk(root, State.LIVE)]  # not recursion: a chain of includes can be of any length
        while open_files:
            if included := next(open_files[-1], None):
                open_files.append(self._walk(*included))
            else:
                open_files.pop()

    def _walk(self, file: SourceFile, state: State) -> Iterator[tuple[SourceFile, State]]:
        """Pauses at each include, which is to be read before it goes on."""
        self._pass.readings[file] += 1
        self._read[file] = state
        own = [State.DEAD] * (len(file.facts.branches) + 1)
        own[NO_BRANCH] = State.LIVE  # given that the file is read at all
        settled: dict[str, tuple[_Define, State]] = {}  # what then surely holds, since the last include
        remaining: dict[int, State] = {}  # by group: the best state that its later branches can have
        for step in self._script.steps[file]:
            if type(step) is _Test:
                ceiling = remaining.get(step.group, own[step.parent])
                if ceiling:
                    taken = self._judge(step, settled)
                    own[step.number] = min(ceiling, taken)
                    remaining[step.group] = min(ceiling, _OPPOSITE[taken])
            elif type(step) is _Define:
                self._define(step, min(own[step.branch], state))
                if own[step.branch] == State.LIVE:
                    settled[step.name] = step, State.LIVE
                elif own[step.branch]:
                    settled.pop(step.name, None)
            elif type(step) is _Include and (reached := min(own[step.branch], state)):
                settled.clear()
                if reached > self._read.get(step.file, State.DEAD):
                    yield from self._include(step.file, reached)
                elif not (step.file.has_guard or self._is_rereading):
                    yield from self._include_again(step.file, reached)
        states = self._pass.states
        if state != State.LIVE:
            own = [min(each, state) for each in own]
        if own != states[file]:
            states[file] = list(map(max, own, states[file]))

    def _include(self, header: SourceFile, state: State) -> Iterator[tuple[SourceFile, State]]:
        if self._is_recording or self._is_rereading or self._pass.readings[header] < _READINGS_BEFORE_RECORDING:
            yield header, state
            return
        key = header, state, self._predefined, self._tables(header)
        if after := self._pass.recorded.get(key):
            self._defined.update(after.defined)
            self._ruled_out |= after.ruled_out
            self._read.update(after.read)
            return
        self._is_recording = True
        yield header, state
        self._is_recording = False
        self._pass.recorded[key] = self._tables(header)

    def _include_again(self, header: SourceFile, state: State) -> Iterator[tuple[SourceFile, State]]:
        """A file without a guard may be included once for each setting of its macros."""
        for file in reach([header], lambda each: [inner for inner in each.included if inner and not inner.has_guard]):
            self._read.pop(file, None)
        self._is_rereading = True
        yield header, state
        self._is_rereading = False

    def _tables(self, header: SourceFile) -> _Tables:
        files, names = self._script.footprint(header)
        return _Tables(
            frozenset((name, self._defined[name]) for name in names.intersection(self._defined)),
            frozenset(names & self._ruled_out),
            frozenset((file, self._read[file]) for file in files.intersection(self._read)),
        )

    def _judge(self, test: _Test, settled: dict[str, tuple[_Define, State]]) -> State:
        if test.condition is None:
            return State.LIVE
        self._beside_amd_branch, self._expansions = test.beside_amd_branch, 0
        self._settled = settled
        value, certain = test.condition(self)
        if value:
            is_default = test.sets_default and test.sets_default not in self._predefined.doubtful
            return State.LIVE if certain or is_default else State.LIKELY
        return State.DEAD if certain else State.UNLIKELY

    def _define(self, step: _Define, state: State) -> None:
        if state >= State.LIKELY or (state and step.name not in self._defined):
            self._defined[step.name] = step, state
        elif state and (known := self._defined[step.name])[0].value is not step.value:  # it may have been changed
            self._defined[step.name] = known[0], min(known[1], State.LIKELY)
        elif not state and step.value:
            self._ruled_out.add(step.name)

    def _lookup(self, name: str) -> tuple[Truth, Truth]:
        defined, value = self._predefined.lookup(name, self._beside_amd_branch)
        is_ruled_out = name in self._ruled_out and name not in self._defined and name not in self._predefined.doubtful
        if defined == UNKNOWN and is_ruled_out:
            return Truth(0, True), Truth(0, True)
        if name in self._defined and not macro_role(name):  # an unlikely branch may have changed it
            return Truth(defined.value, False), Truth(value.value, False)
        return defined, value

    def is_defined(self, name: str) -> Truth:
        step, state = self._settled.get(name) or self._defined.get(name) or (None, State.DEAD)
        if step is None or state == State.UNLIKELY:
            return self._lookup(name)[0]
        return Truth(int(step.value is not None), state == State.LIVE)

    def value_of(self, name: str, arguments: list[Truth] | None) -> Truth:
        if name in self._arguments:
            return self._arguments[name]
        step, state = self._settled.get(name) or self._defined.get(name) or (None, State.DEAD)
        if step is None or state == State.UNLIKELY:
            return self._lookup(name)[1]
        self._expansions += 1
        if name in self._expanding or self._expansions > limits.MAX_MACRO_DEPTH:
            return UNKNOWN
        outer, self._arguments = self._arguments, dict(zip(step.parameters, arguments or (), strict=False))
        self._expanding.append(name)
        value, certain = step.value(self) if step.value else Truth(0, True)
        self._expanding.pop()
        self._arguments = outer
        return Truth(value, certain and state == State.LIVE)


_OPPOSITE = (State.LIVE, State.LIKELY, State.UNLIKELY, State.DEAD)
