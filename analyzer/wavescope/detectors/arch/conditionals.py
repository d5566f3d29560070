"""Tests of `__CUDA_ARCH__` and the CUDA version macros, which silently take the other branch under HIP."""

from collections.abc import Iterator

from wavescope.detectors.arch.other_branch import FALLBACK, OtherBranch, Outcome
from wavescope.detectors.arch.tokens import by_file, is_code, listed
from wavescope.detectors.arch.version_tests import VersionTest, nvidia_macros, version_tests
from wavescope.detectors.detection import Context, Detection, detector
from wavescope.program import Node, Site

_Case = tuple[VersionTest, Node | None]


def shared_version_tests(context: Context) -> list[VersionTest]:
    """Tests that name HIP or a target are left out, so every target takes the same branch of the rest."""
    return version_tests(context.program, context.targets[0])


@detector("arch/code-compiled-out", "arch/unsupported-branch", "arch/host-path-on-device", "arch/generic-fallback")
def other_branches(context: Context) -> Iterator[Detection]:
    program, target = context.program, context.targets[0]
    causes: dict[tuple[object, ...], tuple[Outcome, list[_Case]]] = {}
    for test in context.shared(shared_version_tests):
        for outcome, node in OtherBranch(test, program, target).outcomes():
            causes.setdefault((outcome, *_root_cause(test, outcome)), (outcome, []))[1].append((test, node))
    for outcome, cases in causes.values():
        yield _detection(outcome, cases, context)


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
    return Detection(
        rule=outcome.rule,
        message=f"HIP does not define `{macro}`, so {outcome.consequence.format(listed(node.name for node in nodes))}",
        sites=sites,
        impact=outcome.impact,
        confidence=outcome.confidence,
        subject=macro,
        kernels=[
            kernel for node in nodes for kernel in graph.kernels_reaching(node) or graph.kernels_launched_by(node)
        ],
    )


@detector("arch/unsupported-branch")
def macros_in_expressions(context: Context) -> Iterator[Detection]:
    """Outside a directive, an undefined macro is not 0 but an undeclared name."""
    program = context.program
    compilers = [name for name in nvidia_macros(program) if name.startswith("__")]
    uses = (site for site in program.occurrences(compilers) if is_code(site) and not site.file.directive_at(site.start))
    for sites in by_file(uses):
        yield Detection(
            rule="arch/unsupported-branch",
            message=f"HIP does not define {listed(site.code for site in sites)}, which this expression reads",
            sites=sites,
            fix="Move the test into an #if with a branch for HIP.",
            impact="build-error",
            targets=[target for target in context.targets if not program.defines(sites[0].code, sites[0].file, target)],
            subject=sites[0].code,
        )
