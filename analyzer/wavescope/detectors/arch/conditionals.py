"""Tests of `__CUDA_ARCH__` and the CUDA version macros, which silently take the other branch under HIP."""

from collections.abc import Iterator

from wavescope.detectors.arch.other_branch import FALLBACK, OtherBranch, Outcome
from wavescope.detectors.arch.tokens import listed
from wavescope.detectors.arch.unused import is_unused
from wavescope.detectors.arch.vendor_guards import guards_without_a_fallback
from wavescope.detectors.arch.version_tests import VersionTest, shared_version_tests
from wavescope.detectors.detection import Context, Detection
from wavescope.detectors.reading import shared_effects, shared_flow
from wavescope.program import Node, Site

_Case = tuple[VersionTest, Node | None]


def lost_branches(rule: str, context: Context) -> Iterator[Detection]:
    """One analysis serves the rules for what an `#if` leaves."""
    found = (*context.shared(_other_branches), *context.shared(guards_without_a_fallback))
    return (each for each in found if each.rule == rule)


def _other_branches(context: Context) -> list[Detection]:
    flow, effects, target = context.shared(shared_flow), context.shared(shared_effects), context.targets[0]
    causes: dict[tuple[object, ...], tuple[Outcome, list[_Case]]] = {}
    for test in context.shared(shared_version_tests):
        for outcome, node in OtherBranch(test, flow, effects, target).outcomes():
            if node and outcome is not FALLBACK and not outcome.impact and is_unused(node, flow, target):
                outcome = outcome._replace(consequence=f"{outcome.consequence}, which no kernel uses", confidence="low")
            causes.setdefault((outcome, *_root_cause(test, outcome)), (outcome, []))[1].append((test, node))
    return [_detection(outcome, cases, context) for outcome, cases in causes.values()]


def _root_cause(test: VersionTest, outcome: Outcome) -> tuple[object, ...]:
    """The same test, written again in the same file, is the same decision."""
    origin = test.origin.site
    return (origin.file,) if outcome is FALLBACK else (origin.file, "".join(origin.code.split()))


def _detection(outcome: Outcome, cases: list[_Case], context: Context) -> Detection:
    graph = context.program.graph
    nodes = [node for _, node in cases if node]
    sites: list[Site] = [test.origin.site for test, _ in cases]
    sites += [test.site.as_role("use", "takes the other branch") for test, _ in cases]
    macro = cases[0][0].origin.macro
    is_renamed = macro == "CUDA_VERSION" and context.program.preprocessor.for_pytorch
    cause = f"PyTorch gives `{macro}` HIP's version" if is_renamed else f"HIP does not define `{macro}`"
    return Detection(
        rule=outcome.rule,
        message=f"{cause}, so {outcome.consequence.format(listed(node.name for node in nodes))}",
        sites=sites,
        impact=outcome.impact,
        confidence=outcome.confidence,
        subject=macro,
        kernels=[
            kernel for node in nodes for kernel in graph.kernels_reaching(node) or graph.kernels_launched_by(node)
        ],
    )
