"""Decides which paths a run visits beyond those that its threads take, and how long its loops run."""

import re
from collections.abc import Sequence, Set
from functools import cache

import numpy as np
from msgspec import Struct

from wavescope.interp.branches import leaves
from wavescope.interp.engine import Interpreter
from wavescope.interp.state import State
from wavescope.interp.types import FUNCTION
from wavescope.interp.values import DATA, OPAQUE, UNCERTAIN, Operand, Value
from wavescope.lanes.marks import CUT, FIXED, NVIDIA_WIDTH, TICKET, WIDTH
from wavescope.lanes.recorder import Recorder
from wavescope.lanes.records import BlindSpot
from wavescope.lanes.relevance import Relevance
from wavescope.model import GapKind
from wavescope.program import Node
from wavescope.syntax import ir
from wavescope.syntax.ir import Syntax
from wavescope.syntax.words import split_words

# Steps that one loop may take.
_PLAIN_LOOP, _WAVE_LOOP, _HOST_LOOP = 120, 1000, 400
_GENEROUS = 12
_VOID = re.compile(r"\bvoid\s+[\w:]+\s*\(")
_OUT_PARAMETER = re.compile(r"(?<!const )\b(?!float|double|char|void|half)\w+\s*\*")
_SMALL_FUNCTION = 2500  # characters


class Landmarks:
    """Tells whether a piece of code holds one of some names."""

    def __init__(self, names: Set[str], token: str = "") -> None:
        self._names = names
        self._token = token
        self.within = cache(lambda code: self.in_text(code.text))

    def in_text(self, text: str) -> bool:
        return not self._names.isdisjoint(split_words(text)) or bool(self._token and self._token in text)

    def __contains__(self, name: str) -> bool:
        return name in self._names


class Plan(Struct):
    """What the runs that are compared have in common. Branches and loops go by their places, which all passes share."""

    forced: dict[object, int] = {}
    iterations: dict[object, int] = {}
    is_generous: bool = False
    is_exhaustive: bool = False  # no loop is cut
    has_contrary_groups: bool = False  # every second group votes against its neighbour
    votes: int = 0  # the number of a run whose data is made for votes to differ on
    garbage: int = 1000


def place_of(node: Syntax) -> object:
    return node.spans()


class _Explorer:
    def __init__(
        self, recorder: Recorder, state: State, landmarks: Landmarks, plan: Plan, places: dict[Syntax, object]
    ) -> None:
        self._recorder, self._run = recorder, recorder.run
        self._state = state
        self._landmarks = landmarks
        self._plan = plan
        self._places = places

    def _place(self, node: Syntax) -> object:
        return self._places.get(node) or self._places.setdefault(node, place_of(node))

    def matters(self, code: Syntax) -> bool:
        return self._landmarks.within(code)

    def decided(self, branch: Syntax, condition: Value) -> None:
        pass

    def taken(self, branch: Syntax, arm: int) -> None:
        self._run.taken.add((branch, int(arm)))

    def unresolved(self, name: str, at: Syntax) -> None:
        pass

    def misread(self, function: Node, errors: Sequence[Syntax]) -> None:
        pass

    def gap(self, kind: GapKind, at: Syntax | Node, reason: str) -> None:
        self._run.gaps.append(BlindSpot(kind, at, reason))


class DeviceExplorer(_Explorer):
    """An arm that no thread takes is noted, for another run to force."""

    def decided(self, branch: Syntax, condition: Value) -> None:
        if condition.tags & ~self._run.bearing:
            picks_lanes = condition.tags & FIXED and not condition.tags & DATA
            if (
                picks_lanes
                or type(branch) is ir.Switch
                or self.matters(branch)
                or (isinstance(branch, ir.If) and leaves(branch.then))
            ):
                self._run.bearing |= condition.tags

    def forced(self, branch: Syntax, condition: Value) -> int | None:
        arm = self._plan.forced.get(self._place(branch)) if self._plan.forced else None
        if arm is not None:
            self._run.forced_tags |= condition.tags
        return arm

    def missed(self, branch: Syntax, arm: int, code: Syntax | None, condition: Value) -> bool:
        if code is not ir.NOTHING:
            self._run.missed.setdefault((branch, int(arm)), (code, condition.tags))
        return False

    def follows(self, function: Node, arguments: Sequence[Operand]) -> bool:
        return function.kind != "kernel"

    def iterations(self, loop: Syntax, cost: int, tags: int) -> int:
        plan, place = self._plan, self._place(loop)
        if plan.is_exhaustive:
            return self._state.most_steps
        if place not in plan.iterations:
            holds_lanes = self.matters(getattr(loop, "body", loop))
            is_about_waves = tags & (WIDTH | TICKET) or holds_lanes
            allowance = (_WAVE_LOOP if is_about_waves else _PLAIN_LOOP) * (_GENEROUS if plan.is_generous else 1)
            is_late = self._state.steps > self._state.most_steps // 4
            is_geometric = is_about_waves and not tags & UNCERTAIN and cost < _WAVE_LOOP
            is_voted = self.matters(getattr(loop, "condition", None) or ir.NOTHING)  # groups may end it apart
            is_carried = holds_lanes and cost < 2 * _WAVE_LOOP  # the first round may only see initial values
            fewest = 6 if is_geometric else 2 if tags & WIDTH or is_voted or (is_carried and not is_late) else 1
            plan.iterations[place] = max(1 if is_late else allowance // cost, fewest)
        # Half as many lanes take twice as many rounds to cover the same range.
        return plan.iterations[place] * (2 if tags & WIDTH and self._recorder.width_in_use == NVIDIA_WIDTH else 1)

    def cut(self, loop: Syntax, tags: int) -> None:
        self._run.was_cut = True
        if tags & (WIDTH | TICKET):
            self._run.is_uneven = True
            self._recorder.cut_tag = CUT

    def unresolved(self, name: str, at: Syntax) -> None:
        if name in self._landmarks and name:
            self.gap("unreached", at, f"the call to `{name}`, which works with lanes, could not be followed")

    def misread(self, function: Node, errors: Sequence[Syntax]) -> None:
        """An error anywhere in it may have lost the values that the lanes exchange."""
        if self._landmarks.in_text(errors[0].source.string):
            self.gap("syntax", errors[0], f"`{function.name}` works with lanes, and part of it did not parse")


class OutlineExplorer(DeviceExplorer):
    def unresolved(self, name: str, at: Syntax) -> None:
        pass

    def misread(self, function: Node, errors: Sequence[Syntax]) -> None:
        pass


class HostExplorer(_Explorer):
    """Every arm that may launch is run, and no doubtful check keeps all threads from going on."""

    def __init__(
        self,
        recorder: Recorder,
        interpreter: Interpreter,
        landmarks: Landmarks,
        plan: Plan,
        places: dict[Syntax, object],
        relevance: Relevance,
        way: Set[Node] | None,
    ) -> None:
        """Of the functions that launch, those on the `way` are followed; None follows all, on one real path."""
        super().__init__(recorder, interpreter.state, landmarks, plan, places)
        self._memory = interpreter.memory
        self._relevance = relevance
        self._way = way

    def forced(self, branch: Syntax, condition: Value) -> int | None:
        if not isinstance(branch, ir.If):
            return None
        is_blind = condition.tags & (OPAQUE | DATA)
        for arm, (code, other) in enumerate(((branch.otherwise, branch.then), (branch.then, branch.otherwise))):
            takes_all = np.all((condition.data == bool(arm)) | ~self._state.mask)
            if leaves(code) and not leaves(other) and (is_blind or (takes_all and not self.matters(code))):
                return 1 - arm
        return 0 if is_blind and self._way is not None and self.matters(branch.then) else None

    def missed(self, branch: Syntax, arm: int, code: Syntax | None, condition: Value) -> bool:
        return code is not None and self._way is not None and self.matters(code)

    def follows(self, function: Node, arguments: Sequence[Operand]) -> bool:
        relevance = self._relevance
        if function.kind == "kernel":
            return False
        if self._way is None or function in self._way:
            return True
        given = [self._memory.value(each) for each in arguments if each.type.kind in ("int", "opaque", "other")]
        if function in relevance.leads_to_launch:  # a wrapper that is given its kernel, or else another launcher
            return function not in relevance.launches_known or any(each.type is FUNCTION for each in given)
        head = function.file.code[function.start : function.facts.body_start]
        gives_nothing = (
            _VOID.search(head) and "&" not in head and not function.facts.is_method and not _OUT_PARAMETER.search(head)
        )
        has_width = function in relevance.uses_width or any(each.tags & WIDTH for each in given)
        return (has_width and function.end - function.start < 2 * _SMALL_FUNCTION) or (
            function.end - function.start < _SMALL_FUNCTION and not gives_nothing
        )

    def iterations(self, loop: Syntax, cost: int, tags: int) -> int:
        if self._way is None:
            return self._state.most_steps
        if self.matters(getattr(loop, "body", loop)):
            return 1 if tags & UNCERTAIN else max(1, min(8, 4 * _HOST_LOOP // cost))
        return max(1, _HOST_LOOP // cost) if cost < _HOST_LOOP // 8 else 1

    def cut(self, loop: Syntax, tags: int) -> None:
        self._run.was_cut = True
