"""Finds what a guard takes out of the AMD build without leaving anything that works in its place."""

from collections.abc import Sequence
from functools import cache

from wavescope.detectors import Context
from wavescope.detectors.arch.version_tests import branches_around
from wavescope.detectors.reading import shared_effects
from wavescope.effort.stubs import Stubs, are_alternatives
from wavescope.knowledge.targets import Target
from wavescope.model import Finding
from wavescope.program import Node, Site, SourceFile, passes
from wavescope.program.effects import Effect
from wavescope.program.views import is_amd_path, mentions_amd
from wavescope.syntax.directives import NO_BRANCH


class HiddenWork:
    """`guard_findings` report guards that leave no working code. One that is suppressed settles its kernels."""

    def __init__(
        self, context: Context, target: Target, kernels: Sequence[Node], guard_findings: Sequence[Finding]
    ) -> None:
        self._program = context.program
        self._target = target
        self._stubs = Stubs(context.program, context.shared(shared_effects), target)
        self._is_replaced = cache(self._has_amd_twin)
        self._has_fallback = cache(self._is_passed_by)
        self.notes: dict[str, str] = {}  # by kernel id
        self.stand_ins: dict[str, list[str]] = {}  # the stubs that take a kernel's place, by its id
        reports = [each for each in guard_findings if each.status != "suppressed"]
        self._reported_lines = {(place.path, place.line) for each in reports for place in each.locations}
        reported = {kernel for each in reports for kernel in each.kernels}.intersection(each.id for each in kernels)
        accepted = {kernel for each in guard_findings for kernel in each.kernels} - reported
        unported = [kernel for kernel in kernels if kernel.id not in accepted and self._judge(kernel)]
        stand_ins = {stub for kernel in unported for stub in self.stand_ins.get(kernel.id, ())}
        self.to_enable = [kernel for kernel in unported if kernel.id not in reported and kernel.id not in stand_ins]
        self.unported = frozenset(reported.union(kernel.id for kernel in unported))

    def is_left_out(self, file: SourceFile) -> bool:
        return not self._sees(file, NO_BRANCH, None)

    def has_to_be_ported(self, site: Site) -> bool:
        """Whether the AMD build would come to a guarded place once its kernels and its file were enabled."""
        branch = site.file.branch_at(site.start)
        return self._program.is_live(site, None) and not self._has_fallback(site.file, branch, site.owner)

    def _judge(self, kernel: Node) -> bool:
        """Whether the kernel is unported. Leaves a note wherever a guard decides the kernel's cost."""
        stubs = self._stubs
        is_built = stubs.is_built(kernel, self._target)
        if is_amd_path(kernel.file.path) and (not is_built or stubs.is_stub(kernel)):
            self.notes[kernel.id] = "Written for other AMD GPUs. It is no part of this port, so it costs nothing."
            return False
        if is_built:
            return self._judge_built(kernel)
        if not stubs.is_built(kernel, None):
            self.notes[kernel.id] = "Neither this build nor NVIDIA's sees it, so it costs nothing."
            return False
        if self._is_replaced(kernel):
            self.notes[kernel.id] = "The AMD build has its own kernel of this name, so this one costs nothing."
            return False
        guard = self._program.guard(Site(kernel.file, kernel.facts.name_start, kernel.end), self._target)
        guard = f"`{guard}`" if "#if" in guard else guard
        self.notes[kernel.id] = f"Not ported, so its hidden work is counted. The AMD build leaves it out: {guard}."
        if not stubs.has_work(kernel):
            self._stand_in(kernel)
        return True

    def _judge_built(self, kernel: Node) -> bool:
        stub = self._stubs.needed_by(kernel)
        if stub:
            fate = "traps" if self._stubs.effect(stub) > Effect.WORK else "is empty"
            subject = "its body" if stub is kernel else f"`{stub.name}`, which it calls,"
            self.notes[kernel.id] = f"Not ported, so its hidden work is counted. In the AMD build {subject} {fate}."
        if stub is kernel:
            self._stand_in(kernel)
        return stub is not None

    def _stand_in(self, stub: Node) -> None:
        for real in self._stubs.real_versions(stub):
            self.stand_ins.setdefault(real.id, []).append(stub.id)

    def _has_amd_twin(self, node: Node) -> bool:
        """Whether a working function of the same name stands in for one that the AMD build leaves out."""
        return any(
            self._stubs.is_built(twin, self._target) and self._stubs.effect(twin) is Effect.WORK
            for twins in self._program.symbols.functions.get(node.name, {}).values()
            for twin in twins
            if twin.kind == node.kind and self._is_for_amd(twin, node)
        )

    def _is_for_amd(self, twin: Node, node: Node) -> bool:
        """As opposed to an overload, or another program's function."""
        if twin.file is node.file:
            return are_alternatives(twin, node) or not self._stubs.is_built(twin, None)
        return is_amd_path(twin.file.path) or not self._stubs.is_built(twin, None)

    def _is_passed_by(self, file: SourceFile, innermost: int, owner: Node | None) -> bool:
        function = owner if owner and owner.kind != "macro" else None
        if function and not self._stubs.is_built(function, self._target) and self._is_replaced(function):
            return True
        branches = file.facts.branches
        for number in branches_around(file, branches[innermost].body_start) if innermost != NO_BRANCH else ():
            branch = branches[number]
            if function and branch.start < function.facts.name_start:
                break
            arms = [each for each in branches[branch.group :] if each.group == branch.group]
            if any((file.path, file.line_of(each.start)) in self._reported_lines for each in arms):
                continue
            if not self._sees(file, branch.parent, owner):
                if any(mentions_amd(each.condition) for each in arms):
                    return True
            elif not self._sees(file, number, owner):
                return not self._stubs.is_stub(function) if function else len(arms) > 1
        return False

    def _sees(self, file: SourceFile, branch: int, owner: Node | None) -> bool:
        return any(self._program.preprocessor.branch_state(file, branch, view) for view in passes(owner, self._target))
