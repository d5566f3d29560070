"""Judges what becomes of the code when HIP takes the other branch of a test of an NVIDIA macro."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from wavescope.detectors.arch import arm_code
from wavescope.detectors.arch.version_tests import VersionTest, groups_of
from wavescope.knowledge.targets import Target
from wavescope.model import Confidence, Impact
from wavescope.program import NVIDIA_HOST, Node, Site, SourceFile, State, View
from wavescope.program.effects import Effect, Effects
from wavescope.program.flow import Flow
from wavescope.program.scopes import Scope
from wavescope.syntax import ir

_ERROR_DIRECTIVE = re.compile(r"#\s*error\b")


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

    def __init__(self, test: VersionTest, flow: Flow, effects: Effects, target: Target) -> None:
        self._flow, self._effects = flow, effects
        self._program, self._target, self._file, self._arms = flow.program, target, test.file, test.arms
        self._owner, self._macro = test.site.owner, test.origin.macro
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
        return self._span(self._arms[-1]).end <= owner.facts.body_start

    def _state(self, arm: int, view: View) -> State:
        return self._program.preprocessor.branch_state(self._file, arm, view)

    def _arm_taken(self, view: View) -> int | None:
        """None if the group has no `#else` and the pass most likely takes no arm."""
        around = self._state(self._file.facts.branches[self._arms[0]].parent, view)
        best = max(reversed(self._arms), key=lambda arm: self._state(arm, view))
        return best if self._state(best, view) >= min(around, State.LIKELY) and around else None

    def _span(self, arm: int | None) -> Site:
        branch = self._file.facts.branches[arm] if arm is not None else None
        return Site(self._file, branch.body_start, branch.end) if branch else Site(self._file, 0, 0)

    def _code(self, arm: int | None, view: View) -> Scope:
        return self._effects.code(self._span(arm), view)

    def _work(self, code: Sequence[Scope]) -> bool:
        return any(map(self._effects.does_work, code))

    def _stops_the_build(self, arm: int) -> bool:
        span = self._span(arm)
        directives = _ERROR_DIRECTIVE.finditer(self._file.code, span.start, span.end)
        if any(self._file.branch_at(directive.start()) == arm for directive in directives):
            return True
        if self._owner:
            return self._effects.of(self._code(arm, self._amd)) is Effect.FAILS_BUILD
        checks = (each for each in self._file.facts.declarations if each.kind == "assertion")
        sites = (Site(self._file, each.start, each.end) for each in checks if self._file.branch_at(each.start) == arm)
        return any(self._effects.of_range(site, self._amd) is Effect.FAILS_BUILD for site in sites)

    def _within(self, owner: Node) -> Outcome | None:
        taken, lost = self._code(self._taken, self._amd), self._lost_code()
        effect, differs = self._effects.of(taken), self._taken != self._usual
        if effect is Effect.TRAPS:
            if self._effects.of(self._code(self._usual, self._nvidia)) is Effect.TRAPS and not self._work(lost):
                return None
            if owner.facts.is_host_too and any(each.kind == "throw" for each in taken.all(ir.Jump)):
                return None  # it does not build, which `arch/host-call-on-device` reports
            # Host code that only nvcc's build lacks handles an error, and refuses no GPU or toolkit.
            is_refusal = differs and (owner.runs_on_device or self._macro != "__NVCC__")
            return TRAP if is_refusal or self._work(lost) else None
        if effect is Effect.WORK or (effect is Effect.NOTHING and arm_code.computed(taken) & arm_code.names(lost)):
            return self._both_work(taken, lost, owner) if differs and self._work(lost) else None
        if not self._work(lost):
            return CUT_SHORT if differs and owner.kind == "kernel" and arm_code.returns([taken]) else None
        whole = self._effects.body(owner, self._amd)
        if arm_code.answers(whole, owner):
            return None
        remains = self._effects.of(whole)
        if remains is not Effect.WORK:
            return TRAP if remains is Effect.TRAPS else EMPTIED
        if not differs or arm_code.returns(lost) or arm_code.ends_in_else(lost):  # a fast path before the general one
            return FALLBACK if differs and owner.runs_on_device else None
        if owner.runs_on_device and self._loses_asm(lost, whole):
            return UNSET
        if effect is Effect.RETURNS:
            return CUT_SHORT
        is_needed = owner.runs_on_device and self._taken is None and not arm_code.has_default_case(lost, whole)
        return PART_DROPPED if is_needed and not self._has_older_path() else PERHAPS_DROPPED

    def _has_older_path(self) -> bool:
        """Whether the same test has a working `#else` here or in a header: then only the newer path needs the step."""
        condition = _squeezed(self._file, self._arms[0])
        for file in self._program.visibility.included_by(self._file):
            for arms in groups_of(file):
                last = file.facts.branches[arms[-1]]
                if not last.condition and _squeezed(file, arms[0]) == condition and file.owner_at(last.start):
                    code = self._effects.code(Site(file, last.body_start, last.end), self._amd)
                    if self._effects.of(code) is Effect.WORK:
                        return True
        return False

    def _loses_asm(self, lost: Sequence[Scope], whole: Scope) -> bool:
        """Not if its outputs are worked out in another way, in any other part of the function."""
        work = (each for code in lost for each in self._effects.work_in(code))
        unset = any(type(each) is ir.Asm and not arm_code.has_defaults(each, whole) for each in work)
        return unset and not self._has_own_work()

    def loses_a_result(self) -> bool:
        """Whether the dropped code stores something, and the function has nothing for the target alone."""
        work = (each for code in self._lost_code() for each in self._effects.work_in(code))
        return any(map(arm_code.is_store, work)) and not self._has_own_work()

    def _has_own_work(self) -> bool:
        owner, branches = self._owner, enumerate(self._file.facts.branches)
        arms = (arm for arm, branch in branches if owner and owner.start < branch.start < owner.end)
        own = [
            self._code(arm, self._amd) for arm in arms if self._state(arm, self._amd) > self._state(arm, self._nvidia)
        ]
        return self._work(own) or any(map(arm_code.computed, own))

    def _lost_code(self) -> list[Scope]:
        """What a recent NVIDIA GPU runs and the target does not; or else what any other does."""
        usual = [self._code(self._usual, self._nvidia)] if self._usual in self._lost else []
        if self._work(usual):
            return usual
        nested = [arm for arm, branch in enumerate(self._file.facts.branches) if branch.parent in self._lost]
        return [self._code(arm, self._nvidia) for arm in self._lost + nested]

    def _both_work(self, taken: Scope, lost: Sequence[Scope], owner: Node) -> Outcome | None:
        serves_both = owner.facts.is_host_too or owner.kind == "macro"
        if serves_both and self._taken == self._arm_taken(NVIDIA_HOST):
            flow = self._flow
            if arm_code.is_parallel(lost, flow) and not arm_code.is_parallel([taken], flow):
                return HOST_PATH
            if arm_code.uses_device_memory(lost, flow) and not arm_code.uses_device_memory([taken], flow):
                return HOST_PATH._replace(confidence="medium")
        return FALLBACK if owner.runs_on_device else None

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
        assigned = arm_code.assigned(self._effects.body(macro, self._nvidia))
        pairs = ((each, stand_ins[each.name]) for each in lost if each.kind == "macro" and each.name in stand_ins)
        return any(
            assigned & (sibling.names - other.names) and self._work([self._effects.body(other, self._amd)])
            for sibling, other in pairs
        )

    def _definitions(self, arm: int | None) -> list[Node]:
        span = self._span(arm)
        return [node for node in (*self._file.functions, *self._file.macros) if span.start <= node.start < span.end]

    def _compare(self, node: Node, stand_in: Node) -> Outcome | None:
        if node.kind == "macro" and not self._program.graph.kernels_reaching(node):
            return None
        lost, taken = [self._effects.body(node, self._nvidia)], self._effects.body(stand_in, self._amd)
        if not self._work(lost):
            return None
        effect = self._effects.of(taken)
        if effect is Effect.TRAPS:
            return TRAP
        if effect is Effect.WORK:
            return self._both_work(taken, lost, stand_in) if self._taken != self._usual else None
        if node.kind == "macro":
            return EMPTIED._replace(confidence="medium") if arm_code.is_parallel(lost, self._flow) else None
        return None if arm_code.answers(taken, stand_in) else EMPTIED

    def _without_stand_in(self, node: Node) -> Outcome | None:
        program, target = self._program, self._target
        if node.kind == "macro" or node.facts.is_method or program.defines(node.name, self._file, target):
            return None
        calls = (call for caller in program.graph.callers(node) for call in caller.find(node.name))
        is_usual = program.preprocessor.state_at(self._file, node.start, self._nvidia) >= State.LIKELY
        if is_usual and any(program.state(call, target) >= State.LIKELY for call in calls):
            return UNDEFINED
        return LEFT_OUT if node.kind == "kernel" and self._work([self._effects.body(node, self._nvidia)]) else None


def _squeezed(file: SourceFile, arm: int) -> str:
    return "".join(file.facts.branches[arm].condition.split())
