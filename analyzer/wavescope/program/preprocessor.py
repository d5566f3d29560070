"""What each compiler pass sees: which code is live, and what a macro stands for."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial

from wavescope.discover import BuildKnowledge
from wavescope.discover.build.macros import Macros
from wavescope.knowledge.hipify import hipify_table
from wavescope.knowledge.targets import Version
from wavescope.program.arms import Group
from wavescope.program.command_lines import CommandLines
from wavescope.program.liveness import Script, State, States
from wavescope.program.source import Node, SourceFile
from wavescope.program.splicing import Assembly, ExpandFragment
from wavescope.program.views import NVIDIA_DEVICE, NVIDIA_HOST, Predefined, View, macro_role
from wavescope.program.visibility import Visibility
from wavescope.syntax.conditions import UNKNOWN, Truth, parse_integer
from wavescope.syntax.directives import NO_BRANCH, join_lines
from wavescope.syntax.expansion import Definition, Expander
from wavescope.syntax.text import Text
from wavescope.syntax.words import identifiers

COMMAND_LINE = "<command line>"

Lookup = Callable[[str], Definition | None]


class Preprocessor:
    """`given` holds the user's `-D` values, and None for `-U`."""

    def __init__(
        self,
        files: Sequence[SourceFile],
        visibility: Visibility,
        rocm: Version,
        given: Mapping[str, str | None],
        build: BuildKnowledge,
    ) -> None:
        self._on_nvidia, self._on_amd = (CommandLines(files, build, given, on_amd=each) for each in (False, True))
        self.not_built = self._on_amd.not_built
        self._visibility = visibility
        self._rocm = rocm
        self._definition_of = lru_cache(maxsize=4096)(_read_definition)
        self._script = Script(files)
        headers = (include.header for file in files for include in file.facts.includes)
        self.for_pytorch = any(header.startswith(hipify_table().pytorch_folders) for header in headers)
        self._states: dict[View, States] = {}
        self._states_by_answers: dict[tuple[object, ...], States] = {}
        self.macros: dict[str, dict[SourceFile, list[int]]] = {}  # positions in each file's `macros`
        for file in files:
            for index, macro in enumerate(file.facts.macros):
                self.macros.setdefault(macro.name, {}).setdefault(file, []).append(index)
        self.macro_names = self._on_nvidia.names.union(self._on_amd.names, self.macros)

    def _command_lines(self, view: View) -> CommandLines:
        return self._on_amd if view.target else self._on_nvidia

    def given(self, view: View) -> Mapping[str, str | None]:
        """What holds for a file that the build says nothing of."""
        return self._command_lines(view).common.certain

    def command_line(self, file: SourceFile, view: View) -> Mapping[str, str | None]:
        """The `-D` values that hold for a file, and None for `-U`."""
        return self._command_lines(view).of(file).certain

    def conflicting(self, file: SourceFile, view: View) -> frozenset[str]:
        """The macros that the build gives a value, but not always the same one."""
        return self._command_lines(view).of(file).conflicting

    def states(self, view: View) -> States:
        """Passes that no condition tells apart share one result."""
        if view not in self._states:
            lines = self._command_lines(view)
            common = Predefined(view, self._rocm, *self._tested(lines.common), self.for_pytorch)
            answers = (view.target is None, *(common.lookup(name, False) for name in sorted(self._script.names)))
            if answers not in self._states_by_answers:
                self._states_by_answers[answers] = self._script.run(self._units(lines, view))
            self._states[view] = self._states_by_answers[answers]
        return self._states[view]

    def _units(self, lines: CommandLines, view: View) -> dict[SourceFile, Predefined]:
        shared: dict[object, Predefined] = {}
        by_macros: dict[int, Predefined] = {}
        for macros in {id(each): each for each in lines.units.values()}.values():
            given, doubtful = self._tested(macros)
            predefined = Predefined(view, self._rocm, given, doubtful, self.for_pytorch)
            by_macros[id(macros)] = shared.setdefault((frozenset(given.items()), doubtful), predefined)
        return {unit: by_macros[id(macros)] for unit, macros in lines.units.items() if unit.path not in lines.not_built}

    def _tested(self, macros: Macros) -> tuple[dict[str, Truth | None], frozenset[str]]:
        names = self._script.names
        given = {name: None if text is None else _truth(text) for name, text in macros.certain.items() if name in names}
        return given, macros.doubtful & names

    def branch_state(self, file: SourceFile, branch: int, view: View) -> State:
        """`branch` is a number in `file.facts.branches`, or NO_BRANCH for the file itself."""
        states = (self._states.get(view) or self.states(view)).get(file)
        return states[branch] if states else State.LIVE

    def state_at(self, file: SourceFile, offset: int, view: View) -> State:
        return self.branch_state(file, file.branch_at(offset), view)

    def is_hidden_from_nvidia(self, file: SourceFile, offset: int) -> bool:
        branch = file.branch_at(offset)
        return not (self.branch_state(file, branch, NVIDIA_DEVICE) or self.branch_state(file, branch, NVIDIA_HOST))

    def guard_at(self, file: SourceFile, offset: int, view: View) -> str:
        """Why a pass does not see a place: the outermost directive that hides it."""
        if not self.branch_state(file, NO_BRANCH, view):
            return self.not_built.get(file.path, "only included from code that the AMD build leaves out")
        branches, number, reason = file.facts.branches, file.branch_at(offset), ""
        while number != NO_BRANCH and not self.branch_state(file, number, view):
            first = branches[branches[number].group]
            arm = "" if first is branches[number] else "a later branch of "
            reason = f"in {arm}#if {first.condition} (line {file.line_of(first.start)})"
            number = first.parent
        return reason

    def macro(self, name: str, file: SourceFile, offset: int, view: View) -> Node | None:
        """The definition that holds at a place: the last before it in its file, or else the nearest included."""
        found = self._find(name, file, offset, view)
        return found[0].macros[found[1]] if found else None

    def _find(self, name: str, file: SourceFile, offset: int, view: View) -> tuple[SourceFile, int] | None:
        homes = self.macros.get(name)
        if not homes:
            return None
        ranks, states = self._visibility.seen_from(file), self.states(view)
        best, best_rank = None, None
        for home in homes.keys() & ranks.keys():
            for index in homes[home]:
                macro = home.facts.macros[index]
                state = states[home][macro.branch]
                until = offset if home is file else len(home.code)
                if not state or macro.start > until:
                    continue
                if any(
                    each.name == name
                    and macro.start < each.start < until
                    and states[home][each.branch] > State.UNLIKELY
                    for each in home.facts.undefines
                ):
                    continue
                rank = state > State.UNLIKELY, -ranks[home], home.path, index
                if best_rank is None or rank > best_rank:
                    best, best_rank = (home, index), rank
        return best

    def definition(self, name: str, file: SourceFile, offset: int, view: View) -> Definition | None:
        found, value = self._find(name, file, offset, view), self.command_line(file, view).get(name)
        if found and (value is None or not _is_default(*found)):
            return self._definition_of(*found)
        undone = (each for each in file.facts.undefines if each.name == name and each.start < offset)
        if value is None or any(self.branch_state(file, each.branch, view) > State.UNLIKELY for each in undone):
            return None
        return Definition(None, value, COMMAND_LINE, 0)

    def expand(
        self, file: SourceFile, start: int, end: int, view: View, keep: Callable[[str], bool] = lambda _: False
    ) -> Text:
        """A range as the pass sees it, with macros expanded but for those to `keep`. May raise ExpansionTooLarge.

        Inside a function, included files stand in place, and an `#if` in doubt becomes an `if` on an unknown name.
        """

        lookup = self._lookup(file, start, end, view, keep, lambda name: self.definition(name, file, start, view))

        def expand_fragment(text: Text, fragment: SourceFile, includer: SourceFile, offset: int) -> Text:
            """With the macros that hold at its `#include`, which may be others for each one."""

            def around(name: str) -> Definition | None:
                return self.definition(name, includer, offset, view) or lookup(name)

            inner = self._lookup(fragment, -1, len(fragment.code), view, keep, around)
            return Expander(self.macro_names, inner).expand(text)

        text = self._assembly(view, expand_fragment).of(file, start, end)
        return Expander(self.macro_names, lookup).expand(text)

    def _assembly(self, view: View, expand_fragment: ExpandFragment) -> Assembly:
        return Assembly(self.states(view), partial(self._is_open_question, view), expand_fragment)

    def _lookup(
        self, file: SourceFile, start: int, end: int, view: View, keep: Callable[[str], bool], around: Lookup
    ) -> Lookup:
        known: dict[str, Definition | None] = {}

        def lookup(name: str) -> Definition | None:
            if name not in self.macro_names:
                return None
            if name not in known:
                known[name] = None if keep(name) else self._defined_within(name, file, start, end, view) or around(name)
            return known[name]

        return lookup

    def _defined_within(self, name: str, file: SourceFile, start: int, end: int, view: View) -> Definition | None:
        for index in self.macros.get(name, {}).get(file, ()):
            macro = file.facts.macros[index]
            if start < macro.start < end and self.branch_state(file, macro.branch, view) > State.UNLIKELY:
                return self.definition(name, file, macro.end, view)
        return None

    def _is_open_question(self, view: View, file: SourceFile, group: Group) -> bool:
        """Whether a doubt is about the project's settings. NVIDIA's pass is also unsure of its GPU and toolkit."""
        if view.target:
            return True
        names = identifiers(" ".join(group.conditions))
        seen = self._visibility.seen_from(file).keys()
        return not any(macro_role(name) or not seen.isdisjoint(self.macros.get(name, ())) for name in names)

    def arms_left_out(self, function: Node, view: View) -> list[int]:
        """The `#if` arms in a function that the pass may take, and that `expand` has no room for."""
        file, assembly = function.file, self._assembly(view, lambda text, *_: text)
        assembly.of(file, function.start, function.end)
        states = self.states(view)[file]
        inside = (n for n, branch in enumerate(file.facts.branches) if function.start < branch.start < function.end)
        return [number for number in inside if states[number] and (file, number) not in assembly.shown]


def _is_default(home: SourceFile, index: int) -> bool:
    """Whether a definition gives way to the command line's."""
    macro = home.facts.macros[index]
    return macro.branch != NO_BRANCH and home.facts.branches[macro.branch].condition == f"!defined({macro.name})"


def _read_definition(home: SourceFile, index: int) -> Definition:
    macro = home.facts.macros[index]
    body = join_lines(home.text(macro.body_start, macro.end)).lstrip()
    return Definition(macro.parameters, body.rstrip(), home.path, macro.end - len(body))


def _truth(text: str) -> Truth:
    value = parse_integer(text)
    return UNKNOWN if value is None else Truth(value, True)
