"""Compute-capability tests, judged by what each target reports."""

from collections.abc import Iterator

from wavescope.detectors.arch.capability_flow import Test, capability_tests
from wavescope.detectors.detection import Detection
from wavescope.detectors.reading import Build, for_each_build
from wavescope.knowledge.features import feature_table
from wavescope.knowledge.targets import Target, version_text
from wavescope.model import Confidence
from wavescope.program.effects import is_check
from wavescope.program.flow import Expression, name_of
from wavescope.syntax import ir
from wavescope.syntax.walking import walk

RULE = "arch/compute-capability"

_NO_GENERATION = 20  # 9999 was the mark of an emulated device
_NVIDIA_ONLY = frozenset({"asm", "__asm__", "__CUDA_ARCH__", "wmma", "cutlass", "cute"})


@for_each_build(RULE, with_guarded=True)
def compute_capability(build: Build) -> Iterator[Detection]:
    for source, tests in capability_tests(build):
        targets_by_verdict: dict[tuple[Confidence, tuple[Expression, ...]], list[Target]] = {}
        for target in build.targets:
            judged = {test.at: _judge(test, target, build) for test in tests}
            # Beside a test that misleads, one that passes is another step of the same choice.
            choosers = {at.scope for at in judged if judged[at] == "high"}
            if misled := tuple(at for at in judged if judged[at] in ("high", "medium") and at.scope in choosers):
                targets_by_verdict.setdefault(("high", misled), []).append(target)
            elif doubtful := tuple(at for at in judged if judged[at]):
                targets_by_verdict.setdefault(("low", doubtful), []).append(target)
        for (confidence, places), targets in targets_by_verdict.items():
            reports = ", ".join(f"{target.product} reports {version_text(target.capability)}" for target in targets)
            sites = (site for each in places for site in build.sites(each))
            yield Detection(
                rule=RULE,
                message=f"{build.quote(places[0])} tests for an NVIDIA generation, but {reports}",
                sites=[*sites, *build.evidence(source, "the compute capability is read here")],
                confidence=confidence,
                targets=targets,
                subject="compute capability",
            )


def _judge(test: Test, target: Target, build: Build) -> Confidence | None:
    """High if the answer misleads; medium if the target passes, and has what the generation is known for."""
    numbers = {number for other in test.others for number in build.bounds.constants(other)}
    if not numbers:
        is_named = any(type(each.syntax) is ir.Name and not build.flow.variable(each) for each in test.others)
        return "high" if is_named else "low"  # a library's constant stands for a generation
    known = feature_table().capability
    wanted = [_generation(number, test) for number in numbers]
    wanted = [each for each in wanted if known.first_telling_generation <= each[0] < _NO_GENERATION]
    if not wanted:
        return None
    if test.operator in ("==", "!="):
        is_taken = any(target.capability[: len(each)] == each for each in wanted)
        return "high" if is_taken or _refuses(test.at, build) else "low"
    if not (passed := [each for each in wanted if target.capability[: len(each)] >= each]):
        return "high" if _refuses(test.at, build) else "low"
    return (
        "high"
        if (*max(passed), 0)[:2] >= known.first_unmatched_generation or _chooses_for_nvidia(test, build)
        else "medium"
    )


def _generation(number: int, test: Test) -> tuple[int, ...]:
    """The first one on the upper side of the test. 9, 90, 900 and 0x90 are all in use."""
    scale = test.scale if test.scale > 1 or number < _NO_GENERATION else 10 if number < 200 else 100
    if scale == 1:
        return (number + (test.operator in (">", "<=")),)
    major, rest = divmod(number, scale)
    return major, rest // 10 if scale >= 100 and rest % 10 == 0 else rest


def _deciders(test: Expression, build: Build) -> Iterator[Expression]:
    """The branches and the calls that a test's answer comes to."""
    for place in build.flow.spread(test, lambda each: isinstance(each.parent, ir.Logical | ir.Unary)):
        if isinstance(parent := place.parent, ir.Conditional | ir.Call):
            yield place.beside(parent)


def _refuses(test: Expression, build: Build) -> bool:
    """Whether the test is a check, or guards a statement that gives up."""
    for place in (each for each in _deciders(test, build) if each.scope is test.scope):
        if isinstance(place.syntax, ir.Conditional):
            if any(build.effects.stops(place.beside(arm)) for arm in (place.syntax.then, place.syntax.otherwise)):
                return True
        elif is_check(build.flow.library_name(place)) or any(
            map(build.effects.may_stop, build.flow.callee_nodes(place))
        ):
            return True
    return False


def _chooses_for_nvidia(test: Test, build: Build) -> bool:
    """Whether a branch on it launches a kernel that has code for NVIDIA's GPUs alone."""
    graph = build.program.graph
    branches = (each for each in _deciders(test.at, build) if isinstance(each.syntax, ir.Conditional))
    for branch in branches:
        named, function = set(map(name_of, walk(branch.syntax))), branch.scope.node
        callees = [each for each in graph.callees(function) if each.name in named] if function else []
        kernels = [kernel for each in callees for kernel in graph.kernels_launched_by(each)]
        kernels += (each for each in callees if each.kind == "kernel")
        if any(not _NVIDIA_ONLY.isdisjoint(node.names) for kernel in kernels for node in graph.reached_by(kernel)):
            return True
    return False
