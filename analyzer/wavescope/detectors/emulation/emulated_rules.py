"""Registers emulated rules, and merges the observations of all files and targets into one detection per root cause."""

from collections.abc import Callable, Iterator

from wavescope.detectors.detection import Context, Detection, Parsed, Partial, Unchecked, detector
from wavescope.detectors.emulation.case import CHECKS, Check, Observation
from wavescope.detectors.emulation.units import emulate_files
from wavescope.knowledge.targets import Target
from wavescope.model import CONFIDENCES, Confidence
from wavescope.program import Node, Program, Site
from wavescope.syntax.text import Span

_ABOUT_INTENT = ("warp/mixed-width", "warp/cross-group", "warp/half-used-wave", "warp/width-in-result")


def emulated(rule: str) -> Callable[[Check], Check]:
    """The function is called in a worker, with the runs of each file."""

    def register(check: Check) -> Check:
        def detect(context: Context) -> Iterator[Detection]:
            return _detections(rule, context)

        CHECKS[rule] = check
        detector(rule)(detect)
        return check

    return register


@detector()
def unchecked_lanes(context: Context) -> Iterator[Unchecked | Partial | Parsed]:
    program, targets = context.program, {target.id: target for target in context.targets}
    for result in context.shared(emulate_files):
        yield from result.partial
        yield Parsed(result.parsed)
        for gap in result.gaps:
            site = Site(program.by_path[gap.span.path], gap.span.start, gap.span.end)
            yield Unchecked(gap.kind, site, gap.reason, [program.nodes[gap.kernel]], [targets[gap.target]])


def _detections(rule: str, context: Context) -> Iterator[Detection]:
    results = context.shared(emulate_files)
    merged: dict[tuple[object, ...], tuple[list[Observation], list[Target]]] = {}
    for target in context.targets:
        observations = [
            each for result in results for each in result.observations.get(target.id, ()) if each.rule == rule
        ]
        for cause, found in _by_cause(observations).items():
            found.sort(key=lambda each: (CONFIDENCES.index(each.confidence), each.witness is None))
            key = cause, found[0].message, *_spans(found), *sorted({each.kernel or "" for each in found})
            merged.setdefault(key, (found, []))[1].append(target)
    for found, targets in merged.values():
        yield _detection(context.program, found, targets)


def _by_cause(observations: list[Observation]) -> dict[str, list[Observation]]:
    groups: dict[str, list[Observation]] = {}
    first_causes: dict[str, str] = {}
    for each in observations:
        is_one_per_kernel = each.rule == "warp/half-used-wave" and each.kernel
        cause = first_causes.setdefault(each.kernel, each.cause) if is_one_per_kernel and each.kernel else each.cause
        groups.setdefault(cause, []).append(each)
    return groups


def _spans(found: list[Observation]) -> list[Span]:
    return list(dict.fromkeys(span for each in found for span in each.spans))


def _detection(program: Program, found: list[Observation], targets: list[Target]) -> Detection:
    first = found[0]
    sites = [Site(program.by_path[span.path], span.start, span.end, span.role, span.label) for span in _spans(found)]
    kernels = None
    if all(each.kernel for each in found):
        kernels = [program.nodes[kernel] for kernel in sorted({each.kernel for each in found if each.kernel})]
    return Detection(
        rule=first.rule,
        message=first.message,
        sites=sites,
        fix=first.fix,
        impact=first.impact,
        confidence=_confidence(program, first, sites[0], kernels),
        targets=targets,
        kernels=kernels,
        witness=first.witness,
    )


def _confidence(program: Program, first: Observation, site: Site, kernels: list[Node] | None) -> Confidence:
    """Code that only the AMD build has was written for the wave size that it runs with."""
    if first.rule not in _ABOUT_INTENT:
        return first.confidence
    users = kernels or (site.owner and (program.graph.kernels_reaching(site.owner) or [site.owner]))
    is_amd_only = bool(users) and not any(program.is_built(each, None) for each in users or ())
    is_amd_builtin = site.code.startswith("__builtin_amdgcn_") and program.is_live(site, None)  # nvcc would refuse it
    return "low" if is_amd_only or is_amd_builtin else first.confidence
