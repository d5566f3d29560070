"""Judges what becomes of the code when HIP takes the other branch of a test of an NVIDIA macro."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from wavescope.detectors.arch.effects import (
    Effect,
    computed_variables,
    does_work,
    overall_effect,
    working_statements,
    works_only_through,
)
from wavescope.detectors.arch.version_tests import VersionTest
from wavescope.knowledge.targets import Target
from wavescope.model import Confidence, Impact
from wavescope.program import NVIDIA_HOST, Node, Program, SourceFile, State, View
from wavescope.syntax.expansion import ExpansionTooLarge
from wavescope.syntax.words import identifiers

_ERROR_DIRECTIVE = re.compile(r"#\s*error\b")
_PARALLEL = re.compile(r"\b(?:\w*[aA]tomic|__sync|__threadfence|threadIdx|blockIdx|__shfl|__ballot|red\.|atom\.)")
_DEVICE_MEMORY = re.compile(r"\b__(?:constant|device|shared)__\b")
_ENDS_IN_ELSE = re.compile(r"\belse\s*\{?\s*\Z")
_ASSIGNED = re.compile(r"(?:^|[;{}])\s*(\w+)\s*=(?!=)")
_ASM = re.compile(r"_*asm_*\b")
_ASM_OUTPUT = re.compile(r'"([=+])[^"]*"\s*\(\W*(\w+)')
_STORE = re.compile(r"[*\w][^=(]*(?<![=!<>])=(?!=)|atomic")
_SHORT_CODE = 400


class Outcome(NamedTuple):
    rule: str
    consequence: str  # `{}` stands for the names of the functions
    confidence: Confidence = "high"
    impact: Impact | None = None


ERROR = Outcome(
    "arch/unsupported-branch", "the build stops at the branch for unsupported GPUs or toolkits", impact="build-error"
)
UNDEFINED = Outcome("arch/unsupported-branch", "the build lacks {}, which other code calls", "medium", "build-error")
TRAP = Outcome("arch/unsupported-branch", "the failing branch for unsupported GPUs or toolkits is taken in {}")
EMPTIED = Outcome("arch/code-compiled-out", "nothing is left of {} to do the work")
CUT_SHORT = Outcome("arch/code-compiled-out", "the work is skipped in {}", "medium")
PART_DROPPED = Outcome("arch/code-compiled-out", "a step with no fallback is dropped from {}", "medium")
UNSET = Outcome("arch/code-compiled-out", "an `asm` statement is dropped from {}, and nothing takes its place")
PERHAPS_DROPPED = Outcome(
    "arch/code-compiled-out", "code is dropped from {}, which may or may not do without it", "low"
)
LEFT_OUT = Outcome("arch/code-compiled-out", "the build leaves out {}", "low", "runtime-error")
HOST_PATH = Outcome("arch/host-path-on-device", "the GPU runs the host's branch of {}")
FALLBACK = Outcome("arch/generic-fallback", "the generic fallback is used in {}")


class OtherBranch:
    """One `#if` group as a target's build and NVIDIA's see it."""

    def __init__(self, test: VersionTest, program: Program, target: Target) -> None:
        self._program, self._target, self._file, self._arms = program, target, test.file, test.arms
        self._owner = test.site.owner
        on_device = self._owner is None or self._owner.runs_on_device or "__device__" in self._owner.names
        self._amd, self._nvidia = View(target, on_device), View(None, on_device)
        self._taken = self._arm_taken(self._amd)
        self._usual = self._arm_taken(self._nvidia)  # on a recent NVIDIA GPU and toolkit
        self._lost = [arm for arm in test.arms if self._state(arm, self._amd) < self._state(arm, self._nvidia)]
        self._lost = [arm for arm in self._lost if arm != self._taken]
        self._is_reached = self._state(test.file.facts.branches[test.arms[0]].parent, self._amd) > State.DEAD

    def outcomes(self) -> Iterator[tuple[Outcome, Node | None]]:
        if not self._is_reached or (self._taken == self._usual and not self._lost):
            return
        if self._taken is not None and self._stops_the_build(self._taken):
            yield ERROR, self._owner
        elif self._owner is None:
            yield from self._among_definitions()
        elif not self._is_in_head(self._owner) and (outcome := self._within(self._owner)):
            yield outcome, self._owner

    def _is_in_head(self, owner: Node) -> bool:
        """Whether the group only chooses attributes or parameters."""
        return self._span(self._arms[-1])[1] <= owner.facts.body_start

    def _state(self, arm: int, view: View) -> State:
        return self._program.preprocessor.branch_state(self._file, arm, view)

    def _arm_taken(self, view: View) -> int | None:
        """None if the group has no `#else` and the pass most likely takes no arm."""
        around = self._state(self._file.facts.branches[self._arms[0]].parent, view)
        best = max(reversed(self._arms), key=lambda arm: self._state(arm, view))
        return best if self._state(best, view) >= min(around, State.LIKELY) and around else None

    def _span(self, arm: int | None) -> tuple[int, int]:
        branch = self._file.facts.branches[arm] if arm is not None else None
        return (branch.body_start, branch.end) if branch else (0, 0)

    def _text(self, start: int, end: int, view: View) -> str:
        return text_behind_macros(self._program, self._file, start, end, view)

    def _stops_the_build(self, arm: int) -> bool:
        start, end = self._span(arm)
        directives = _ERROR_DIRECTIVE.finditer(self._file.code, start, end)
        if any(self._file.branch_at(directive.start()) == arm for directive in directives):
            return True
        return overall_effect(self._text(start, end, self._amd)) is Effect.FAILS_BUILD

    def _within(self, owner: Node) -> Outcome | None:
        taken = self._text(*self._span(self._taken), self._amd)
        lost = self._lost_code()
        effect, differs = overall_effect(taken), self._taken != self._usual
        if effect is Effect.TRAPS:
            return TRAP if differs or does_work(lost) else None
        if effect is Effect.WORK or (effect is Effect.NOTHING and computed_variables(taken) & identifiers(lost)):
            return self._both_work(taken, lost, owner) if differs and does_work(lost) else None
        if not does_work(lost):
            return CUT_SHORT if differs and owner.kind == "kernel" and _returns(taken) else None
        whole = self._text(owner.facts.body_start, owner.end, self._amd)
        if re.search(r"\breturn\s+false\b", whole):  # a test for a feature, rightly answered
            return None
        remains = overall_effect(whole)
        if remains is not Effect.WORK:
            return TRAP if remains is Effect.TRAPS else EMPTIED
        if not differs or _returns(lost) or _ENDS_IN_ELSE.search(lost):  # a fast path, with the general one after it
            return FALLBACK if differs and owner.runs_on_device else None
        if owner.runs_on_device and self._loses_asm(lost, whole):
            return UNSET
        if effect is Effect.RETURNS:
            return CUT_SHORT
        has_default = lost.lstrip().startswith("case ") and "default" in identifiers(whole)
        return PART_DROPPED if owner.runs_on_device and self._taken is None and not has_default else PERHAPS_DROPPED

    def _loses_asm(self, lost: str, whole: str) -> bool:
        """Not if its outputs are worked out in another way, in any other part of the function."""
        if self._has_own_work():
            return False
        for statement in filter(_ASM.match, working_statements(lost)):
            outputs = _ASM_OUTPUT.findall(statement)
            if not outputs or not all(mode == "=" and _has_default(name, statement, whole) for mode, name in outputs):
                return True
        return False

    def loses_a_result(self) -> bool:
        """Whether the dropped code stores something, and the function has nothing for the target alone."""
        stores = (each for each in working_statements(self._lost_code()) if _STORE.match(each))
        return any(stores) and not self._has_own_work()

    def _has_own_work(self) -> bool:
        owner, branches = self._owner, enumerate(self._file.facts.branches)
        arms = (arm for arm, branch in branches if owner and owner.start < branch.start < owner.end)
        own = (arm for arm in arms if self._state(arm, self._amd) > self._state(arm, self._nvidia))
        texts = (self._text(*self._span(arm), self._amd) for arm in own)
        return any(does_work(text) or computed_variables(text) for text in texts)

    def _lost_code(self) -> str:
        """What a recent NVIDIA GPU runs and the target does not; or else what any other does."""
        usual = self._text(*self._span(self._usual), self._nvidia) if self._usual in self._lost else ""
        if does_work(usual):
            return usual
        branches = self._file.facts.branches
        nested = [arm for arm, branch in enumerate(branches) if branch.parent in self._lost]
        return "\n".join(self._text(*self._span(arm), self._nvidia) for arm in self._lost + nested)

    def _both_work(self, taken: str, lost: str, owner: Node) -> Outcome | None:
        serves_both = owner.facts.is_host_too or owner.kind == "macro"
        if serves_both and self._taken == self._arm_taken(NVIDIA_HOST):
            if _PARALLEL.search(lost) and not _PARALLEL.search(taken):
                return HOST_PATH
            if self._uses_device_memory(lost) and not self._uses_device_memory(taken):
                return HOST_PATH._replace(confidence="medium")
        return FALLBACK if owner.runs_on_device else None

    def _uses_device_memory(self, code: str) -> bool:
        found = (each for name in identifiers(code) for each in self._program.symbols.declared(name, self._file))
        return any(
            facts.kind == "variable"
            and _DEVICE_MEMORY.search(home.code, home.statement_at(facts.start, facts.end)[0], facts.end)
            for home, facts in found
        )

    def _among_definitions(self) -> Iterator[tuple[Outcome, Node]]:
        """At file scope, each lost function or macro is compared with its namesake in the arm that is taken."""
        stand_ins = {node.name: node for node in self._definitions(self._taken)}
        lost = [node for arm in self._lost for node in self._definitions(arm)]
        for node in lost:
            stand_in = stand_ins.get(node.name)
            outcome = self._compare(node, stand_in) if stand_in else self._without_stand_in(node)
            if outcome and not (outcome.rule == EMPTIED.rule and self._only_prepares(node, lost, stand_ins)):
                yield outcome, stand_in or node

    def _only_prepares(self, macro: Node, lost: list[Node], stand_ins: dict[str, Node]) -> bool:
        """Whether a macro sets variables for a sibling whose stand-in does the work without them."""
        if macro.kind != "macro":
            return False
        assigned = set(_ASSIGNED.findall(self._text(macro.facts.body_start, macro.end, self._nvidia)))
        pairs = ((each, stand_ins[each.name]) for each in lost if each.kind == "macro" and each.name in stand_ins)
        return any(
            assigned & (sibling.names - other.names)
            and does_work(self._text(other.facts.body_start, other.end, self._amd))
            for sibling, other in pairs
        )

    def _definitions(self, arm: int | None) -> list[Node]:
        start, end = self._span(arm)
        return [node for node in (*self._file.functions, *self._file.macros) if start <= node.start < end]

    def _compare(self, node: Node, stand_in: Node) -> Outcome | None:
        lost = self._text(node.facts.body_start, node.end, self._nvidia)
        taken = self._text(stand_in.facts.body_start, stand_in.end, self._amd)
        if not does_work(lost) or (node.kind == "macro" and not self._program.graph.kernels_reaching(node)):
            return None
        effect = overall_effect(taken)
        if effect is Effect.TRAPS:
            return TRAP
        if effect is Effect.WORK:
            return self._both_work(taken, lost, stand_in) if self._taken != self._usual else None
        if node.kind == "macro":
            return EMPTIED._replace(confidence="medium") if _PARALLEL.search(lost) else None
        return None if "false" in taken else EMPTIED

    def _without_stand_in(self, node: Node) -> Outcome | None:
        program, target = self._program, self._target
        if node.kind == "macro" or node.facts.is_method or program.defines(node.name, self._file, target):
            return None
        calls = (call for caller in program.graph.callers(node) for call in caller.find(node.name))
        is_usual = program.preprocessor.state_at(self._file, node.start, self._nvidia) >= State.LIKELY
        if is_usual and any(program.state(call, target) >= State.LIKELY for call in calls):
            return UNDEFINED
        is_stub = not does_work(self._text(node.facts.body_start, node.end, self._nvidia))
        return LEFT_OUT if node.kind == "kernel" and not is_stub else None


def text_behind_macros(program: Program, file: SourceFile, start: int, end: int, view: View) -> str:
    """A range as a pass sees it. Macros are expanded where they could hide a stub, as are included files."""
    preprocessor = program.preprocessor
    text = preprocessor.live_text(file, start, end, view)
    if not any(start <= include.start < end for include, _ in file.fragments):
        is_short = len(text) - text.count(" ") <= _SHORT_CODE
        if (
            not (is_short or works_only_through(preprocessor.macro_names, text))
            or overall_effect(text) is not Effect.WORK
        ):
            return text
    try:
        return preprocessor.expand(file, start, end, view).string
    except ExpansionTooLarge:
        return text


def _has_default(output: str, asm: str, function: str) -> bool:
    """Whether an output that is no input is also computed by plain code."""
    is_input = len(re.findall(rf"\b{output}\b", "".join(asm.split('"')[::2]))) > 1
    is_assigned = re.search(rf"\b{output}\b[^;=()]*=(?!=|\s*(?:-?\d[\w.]*|false|\{{[\s\d,.f]*\}})\s*[;,])", function)
    return bool(is_assigned) and not is_input


def _returns(code: str) -> bool:
    return bool(re.search(r"\breturn\b", code))
