"""What each compiler pass sees: which code is live, and what a macro stands for."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache

from wavescope.knowledge.targets import Version
from wavescope.program.liveness import Script, State, States
from wavescope.program.source import Node, SourceFile
from wavescope.program.views import NVIDIA_DEVICE, NVIDIA_HOST, Predefined, View
from wavescope.program.visibility import Visibility
from wavescope.syntax.conditions import UNKNOWN, Truth, parse_integer
from wavescope.syntax.directives import NO_BRANCH, blank_spans, join_lines
from wavescope.syntax.expansion import Definition, Expander
from wavescope.syntax.text import Text

COMMAND_LINE = "<command line>"


class Preprocessor:
    """`given` holds `-D` values, and None for `-U`; `amd_defaults` is the same from the AMD side of the build files."""

    def __init__(
        self,
        files: Sequence[SourceFile],
        visibility: Visibility,
        rocm: Version,
        given: Mapping[str, str | None],
        amd_defaults: Mapping[str, str | None],
        not_built: Mapping[str, str],
    ) -> None:
        self.not_built = not_built
        self._visibility = visibility
        self._rocm = rocm
        self._given = given
        self._given_on_amd = {**amd_defaults, **given}
        self._definition_of = lru_cache(maxsize=4096)(_read_definition)
        self._script = Script(files)
        self._states: dict[View, States] = {}
        self._states_by_answers: dict[tuple[object, ...], States] = {}
        self.macros: dict[str, dict[SourceFile, list[int]]] = {}  # positions in each file's `macros`
        for file in files:
            for index, macro in enumerate(file.facts.macros):
                self.macros.setdefault(macro.name, {}).setdefault(file, []).append(index)
        self.macro_names = frozenset((*self.macros, *self._given_on_amd))

    def given(self, view: View) -> Mapping[str, str | None]:
        return self._given_on_amd if view.target else self._given

    def states(self, view: View) -> States:
        """Passes that no condition tells apart share one result."""
        if view not in self._states:
            given = {name: None if text is None else _truth(text) for name, text in self.given(view).items()}
            predefined = Predefined(view, self._rocm, given)
            answers = (view.target is None, *(predefined.lookup(name, False) for name in sorted(self._script.names)))
            if answers not in self._states_by_answers:
                self._states_by_answers[answers] = self._script.run(predefined, self.not_built if view.target else {})
            self._states[view] = self._states_by_answers[answers]
        return self._states[view]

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
        if found := self._find(name, file, offset, view):
            return self._definition_of(*found)
        value = self.given(view).get(name)
        return None if value is None else Definition(None, value, COMMAND_LINE, 0)

    def expand(
        self, file: SourceFile, start: int, end: int, view: View, keep: Callable[[str], bool] = lambda _: False
    ) -> Text:
        """A range as the pass sees it, with macros expanded but for those to `keep`. May raise ExpansionTooLarge."""
        known: dict[str, Definition | None] = {}

        def lookup(name: str) -> Definition | None:
            if name not in self.macro_names:
                return None
            if name not in known:
                at_start = None if keep(name) else self.definition(name, file, start, view)
                known[name] = at_start if keep(name) else self._defined_within(name, file, start, end, view) or at_start
            return known[name]

        return Expander(self.macro_names, lookup).expand(
            Text.at(self.live_text(file, start, end, view), file.path, start)
        )

    def _defined_within(self, name: str, file: SourceFile, start: int, end: int, view: View) -> Definition | None:
        for index in self.macros.get(name, {}).get(file, ()):
            macro = file.facts.macros[index]
            if start < macro.start < end and self.branch_state(file, macro.branch, view) > State.UNLIKELY:
                return self.definition(name, file, macro.end, view)
        return None

    def live_text(self, file: SourceFile, start: int, end: int, view: View) -> str:
        """A range with directives blanked, and of each `#if` only the branch that the pass most likely takes."""
        text = file.text(start, end)
        if "#" not in text or file.directive_at(start):
            return join_lines(text)
        hidden = [span for span in file.facts.directive_spans if start <= span[0] < end]
        groups: dict[int, list[int]] = {}
        for number, branch in enumerate(file.facts.branches):
            if branch.start < end and branch.end > start:
                groups.setdefault(branch.group, []).append(number)
        for numbers in groups.values():
            chosen = max(numbers, key=lambda number: self.branch_state(file, number, view))
            for number in numbers:
                branch = file.facts.branches[number]
                if number != chosen or not (self.branch_state(file, number, view) or branch.start < start):
                    hidden.append((max(branch.body_start, start), branch.end))
        return join_lines(blank_spans(text, sorted((first - start, min(last, end) - start) for first, last in hidden)))


def _read_definition(home: SourceFile, index: int) -> Definition:
    macro = home.facts.macros[index]
    body = join_lines(home.text(macro.body_start, macro.end)).lstrip()
    return Definition(macro.parameters, body.rstrip(), home.path, macro.end - len(body))


def _truth(text: str) -> Truth:
    value = parse_integer(text)
    return UNKNOWN if value is None else Truth(value, True)
