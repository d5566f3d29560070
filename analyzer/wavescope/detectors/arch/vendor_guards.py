"""Guards that were written for AMD, and leave a kernel a trap or nothing in place of NVIDIA's code."""

from collections.abc import Iterator
from itertools import pairwise

from wavescope.detectors.arch.arm_code import assigned
from wavescope.detectors.arch.other_branch import EMPTIED, PART_DROPPED, TRAP, UNSET, OtherBranch, Outcome
from wavescope.detectors.arch.tokens import listed
from wavescope.detectors.arch.version_tests import Origin, VersionTest, groups_of, shared_version_tests
from wavescope.detectors.detection import Context, Detection
from wavescope.detectors.reading import shared_effects, shared_flow
from wavescope.knowledge.targets import Target
from wavescope.program import NVIDIA_DEVICE, Node, Program, Site, SourceFile, State, View, passes
from wavescope.program.edges import is_constexpr
from wavescope.program.flow import name_of
from wavescope.program.views import is_amd_path
from wavescope.syntax import ir
from wavescope.syntax.walking import walk

_CONSEQUENCES = {
    TRAP: "the AMD build traps in {}, where NVIDIA's does the work",
    EMPTIED: "the AMD build leaves nothing of {} to do the work",
    UNSET: "the AMD build drops an `asm` statement from {}, and nothing takes its place",
    PART_DROPPED: "the AMD build drops a step from {}, and nothing takes its place",
}
_FIX = "Give the AMD build a branch that does the same work, or keep it from launching the kernels that come here."

_Case = tuple[Site, Node, tuple[Node, ...]]  # the guard, the function that it is about, and the kernels


def guards_without_a_fallback(context: Context) -> list[Detection]:
    program = context.program
    known = {(test.file, test.arms[0]) for test in context.shared(shared_version_tests)}
    targets_by_cause: dict[tuple[Outcome, tuple[_Case, ...]], list[Target]] = {}
    for target in context.targets:
        causes: dict[tuple[Outcome, SourceFile, str], list[_Case]] = {}
        for test in _guards(program, target, known):
            for outcome, case in _cases(test, context, target):
                causes.setdefault((outcome, test.file, "".join(test.site.code.split())), []).append(case)
        for (outcome, _, _), cases in causes.items():
            targets_by_cause.setdefault((outcome, tuple(cases)), []).append(target)
    return [
        Detection(
            rule=outcome.rule,
            message=_CONSEQUENCES[outcome].format(listed(node.name for _, node, _ in alike)),
            sites=[site for site, _, _ in alike],
            fix=_FIX,
            confidence="medium",  # the host may know not to come here
            targets=targets,
            kernels=[kernel for _, _, kernels in alike for kernel in kernels],
        )
        for (outcome, alike), targets in targets_by_cause.items()
    ]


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


def _cases(test: VersionTest, context: Context, target: Target) -> Iterator[tuple[Outcome, _Case]]:
    graph = context.program.graph_for(target)
    if (owner := test.site.owner) and not graph.kernels_reaching(owner):
        return
    branch = OtherBranch(test, context.shared(shared_flow), context.shared(shared_effects), target)
    for outcome, node in branch.outcomes():
        if node is None or outcome not in _CONSEQUENCES or _is_decided_elsewhere(test.site, context, target):
            continue
        if outcome is not PART_DROPPED or branch.loses_a_result():
            reaching = (each for each in graph.kernels_reaching(node) if _is_launched(each, context, target))
            if kernels := tuple(kernel for kernel in reaching if _has_no_choice(kernel, node, context, target)):
                yield outcome, (test.site, node, kernels)


def _is_decided_elsewhere(site: Site, context: Context, target: Target) -> bool:
    """Whether it stands under an `if` that the AMD build may always answer one way.

    That is one on a template parameter or a constant expression, or on a variable that only one vendor's build sets.
    """
    owner, effects = site.owner, context.shared(shared_effects)
    if owner is None:
        return False
    function = effects.body(owner, passes(owner, target)[0])
    fixed = {each.name for each in function.root.template} if type(function.root) is ir.Function else set()
    fixed |= _set_by_one_vendor(owner, site, context, target)
    for branch in function.all(ir.If):
        if branch.is_constexpr or not fixed.isdisjoint(map(name_of, walk(branch.condition))):
            places = context.shared(shared_flow).scopes.sites(branch)
            if any(each.file is site.file and each.start <= site.start < each.end for each in places):
                return True
    return False


def _set_by_one_vendor(owner: Node, before: Site, context: Context, target: Target) -> set[str]:
    file, found = owner.file, set[str]()
    views = passes(owner, target)[0], passes(owner, None)[0]
    for number, branch in enumerate(file.facts.branches):
        if owner.start < branch.start and branch.end < before.start:
            seeing = [view for view in views if context.program.preprocessor.branch_state(file, number, view)]
            if len(seeing) == 1:
                found |= assigned(
                    context.shared(shared_effects).code(Site(file, branch.body_start, branch.end), *seeing)
                )
    return found


def _may_come_to(sites: list[Site], context: Context, target: Target) -> bool:
    live = (site for site in sites if context.program.is_live(site, target))
    return not sites or not all(_is_decided_elsewhere(site, context, target) for site in live)


def _is_launched(kernel: Node, context: Context, target: Target) -> bool:
    launches = [launch.site for launch in context.program.graph.launches(kernel)]
    return context.program.is_built(kernel, target) and _may_come_to(launches, context, target)


def _has_no_choice(kernel: Node, node: Node, context: Context, target: Target) -> bool:
    """Among overloads or specialisations, this may be one that is never used."""
    graph = context.program.graph_for(target)
    for caller, callee in pairwise(graph.path(kernel, node)):
        callees = graph.callees(caller)
        if callees[callee].guessed or sum(each.name == callee.name for each in callees) > 1:
            return False
        calls = [site for site in caller.find(callee.name) if site.start > caller.facts.body_start]
        if not _may_come_to(calls, context, target):
            return False
    return True
