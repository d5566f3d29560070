"""Guards that were written for AMD, and leave a kernel a trap or nothing in place of NVIDIA's code."""

import re
from collections.abc import Iterator
from itertools import pairwise

from wavescope.detectors.arch.conditionals import shared_version_tests
from wavescope.detectors.arch.other_branch import EMPTIED, PART_DROPPED, TRAP, UNSET, OtherBranch, Outcome
from wavescope.detectors.arch.statements import statements
from wavescope.detectors.arch.templates import parameter_names
from wavescope.detectors.arch.tokens import listed
from wavescope.detectors.arch.version_tests import Origin, VersionTest, groups_of
from wavescope.detectors.detection import Context, Detection, detector
from wavescope.knowledge.targets import Target
from wavescope.program import NVIDIA_DEVICE, Node, Program, Site, SourceFile, State, View, passes
from wavescope.program.edges import is_constexpr
from wavescope.program.views import is_amd_path
from wavescope.syntax.words import identifiers

_CONSEQUENCES = {
    TRAP: "the AMD build traps in {}, where NVIDIA's does the work",
    EMPTIED: "the AMD build leaves nothing of {} to do the work",
    UNSET: "the AMD build drops an `asm` statement from {}, and nothing takes its place",
    PART_DROPPED: "the AMD build drops a step from {}, and nothing takes its place",
}
_ASSIGNED = re.compile(r"(\w+)\s*=(?!=)")
_FIX = "Give the AMD build a branch that does the same work, or keep it from launching the kernels that come here."

_Case = tuple[Site, Node, tuple[Node, ...]]  # the guard, the function that it is about, and the kernels


@detector("arch/code-compiled-out", "arch/unsupported-branch")
def guards_without_a_fallback(context: Context) -> Iterator[Detection]:
    program = context.program
    known = {(test.file, test.arms[0]) for test in context.shared(shared_version_tests)}
    targets_by_cause: dict[tuple[Outcome, tuple[_Case, ...]], list[Target]] = {}
    for target in context.targets:
        causes: dict[tuple[Outcome, SourceFile, str], list[_Case]] = {}
        for test in _guards(program, target, known):
            for outcome, case in _cases(test, program, target):
                causes.setdefault((outcome, test.file, "".join(test.site.code.split())), []).append(case)
        for (outcome, _, _), cases in causes.items():
            targets_by_cause.setdefault((outcome, tuple(cases)), []).append(target)
    for (outcome, alike), targets in targets_by_cause.items():
        yield Detection(
            rule=outcome.rule,
            message=_CONSEQUENCES[outcome].format(listed(node.name for _, node, _ in alike)),
            sites=[site for site, _, _ in alike],
            fix=_FIX,
            confidence="medium",  # the host may know not to come here
            targets=targets,
            kernels=[kernel for _, _, kernels in alike for kernel in kernels],
        )


def _guards(program: Program, target: Target, known: set[tuple[SourceFile, int]]) -> Iterator[VersionTest]:
    """The groups with an arm that NVIDIA's build is likely to take, and the target's cannot."""
    on_nvidia, on_amd = (program.preprocessor.states(view) for view in (NVIDIA_DEVICE, View(target, True)))
    for file in program.files:
        for arms in groups_of(file) if on_nvidia[file] != on_amd[file] and not is_amd_path(file.path) else ():
            is_lost = any(on_nvidia[file][arm] >= State.LIKELY and not on_amd[file][arm] for arm in arms)
            first = file.facts.branches[arms[0]]
            if is_lost and on_amd[file][first.parent] and (file, arms[0]) not in known:
                site = Site(file, first.start, first.body_start)
                if site.owner is None or (site.owner.runs_on_device and not is_constexpr(site.owner)):
                    yield VersionTest(file, arms, site, Origin("", site))


def _cases(test: VersionTest, program: Program, target: Target) -> Iterator[tuple[Outcome, _Case]]:
    graph, branch = program.graph_for(target), OtherBranch(test, program, target)
    for outcome, node in branch.outcomes():
        if node is None or outcome not in _CONSEQUENCES or _is_decided_elsewhere(test.site, program, target):
            continue
        if outcome is not PART_DROPPED or branch.loses_a_result():
            reaching = (each for each in graph.kernels_reaching(node) if _is_launched(each, program, target))
            if kernels := tuple(kernel for kernel in reaching if _has_no_choice(kernel, node, program, target)):
                yield outcome, (test.site, node, kernels)


def _is_decided_elsewhere(site: Site, program: Program, target: Target) -> bool:
    """Whether it stands under an `if` that the AMD build may always answer one way.

    That is one on a template parameter or a constant expression, or on a variable that only one vendor's build sets.
    """
    owner, file = site.owner, site.file
    if owner is None:
        return False
    fixed = set(parameter_names(file.code, owner.start, owner.facts.name_start))
    views = passes(owner, target)[0], passes(owner, None)[0]
    for number, branch in enumerate(file.facts.branches):
        if owner.start < branch.start and branch.end < site.start:
            on_amd, on_nvidia = (program.preprocessor.branch_state(file, number, view) for view in views)
            fixed.update(
                _ASSIGNED.findall(file.code, branch.body_start, branch.end) if bool(on_amd) != bool(on_nvidia) else ()
            )
    code = program.preprocessor.live_text(file, owner.facts.body_start, site.start, views[0]) + "_;"
    found = list(statements(code))
    around = found[-1].controls if found else ()
    if any(control.keyword == "else" for control in around):  # whose `if` is one of those before it
        around = tuple(control for statement in found for control in statement.controls)
    tests = (code[control.start : control.end] for control in around if control.keyword == "if")
    return any(not identifiers(test).isdisjoint({*fixed, "constexpr"}) for test in tests)


def _may_come_to(sites: list[Site], program: Program, target: Target) -> bool:
    live = (site for site in sites if program.is_live(site, target))
    return not sites or not all(_is_decided_elsewhere(site, program, target) for site in live)


def _is_launched(kernel: Node, program: Program, target: Target) -> bool:
    launches = [launch.site for launch in program.graph.launches(kernel)]
    return program.is_built(kernel, target) and _may_come_to(launches, program, target)


def _has_no_choice(kernel: Node, node: Node, program: Program, target: Target) -> bool:
    """Among overloads or specialisations, this may be one that is never used."""
    graph = program.graph_for(target)
    for caller, callee in pairwise(graph.path(kernel, node)):
        callees = graph.callees(caller)
        if callees[callee].guessed or sum(each.name == callee.name for each in callees) > 1:
            return False
        if not _may_come_to(
            [site for site in caller.find(callee.name) if site.start > caller.facts.body_start], program, target
        ):
            return False
    return True
