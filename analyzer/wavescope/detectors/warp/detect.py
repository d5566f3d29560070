"""Merges the observations of all files and targets into one detection per root cause."""

from collections.abc import Iterator

from wavescope.detectors.detection import Context, Detection, detector
from wavescope.detectors.warp.observation import Observation, Spot
from wavescope.detectors.warp.units import Units
from wavescope.knowledge.lanes import lanes
from wavescope.knowledge.targets import Target
from wavescope.model import CONFIDENCES, Confidence
from wavescope.program import Node, Program, Site


@detector(
    "warp/narrow-mask",
    "warp/half-mask",
    "warp/mask-as-value",
    "warp/ballot-truncated",
    "warp/mixed-width",
    "warp/launch-mismatch",
    "warp/host-device-width",
    "warp/cross-group",
    "warp/block-too-large",
    "warp/size-not-constant",
    "warp/size-check",
    "warp/partial-wave",
    "warp/half-used-wave",
    "arch/shared-memory-limit",
    "arch/launch-too-large",
    "arch/partial-wave-block",
)
def follow_values(context: Context) -> Iterator[Detection]:
    results = Units(context).judge_all()
    context.partial += [note for result in results for note in result.partial]
    for result in results:
        context.parsed |= {name: line for name, line in result.parsed.items() if not context.parsed.get(name)}
    merged: dict[tuple[object, ...], tuple[list[Observation], list[Target]]] = {}
    for target in context.targets:
        by_cause: dict[tuple[str, str], list[Observation]] = {}
        for observation in _one_note_per_kernel(
            [each for result in results for each in result.observations.get(target.id, ())]
        ):
            by_cause.setdefault((observation.rule, observation.cause), []).append(observation)
        for cause, found in by_cause.items():
            found.sort(key=lambda each: CONFIDENCES.index(each.confidence))
            key = cause, found[0].message, *_spots(found), *sorted({each.kernel or "" for each in found})
            merged.setdefault(key, (found, []))[1].append(target)
    for found, targets in merged.values():
        yield _detection(context.program, found, targets)


def _one_note_per_kernel(observations: list[Observation]) -> Iterator[Observation]:
    causes: dict[str, str] = {}
    for observation in observations:
        if observation.rule == "warp/half-used-wave" and observation.kernel:
            observation.cause = causes.setdefault(observation.kernel, observation.cause)
        yield observation


def _spots(found: list[Observation]) -> list[Spot]:
    return list(dict.fromkeys(spot for each in found for spot in each.spots))


def _detection(program: Program, found: list[Observation], targets: list[Target]) -> Detection:
    first = found[0]
    kernels = None
    if all(each.kernel for each in found):
        kernels = [program.nodes[kernel] for kernel in sorted({each.kernel for each in found if each.kernel})]
    return Detection(
        rule=first.rule,
        message=first.message,
        sites=[Site(program.by_path[spot.path], spot.start, spot.end, spot.role, spot.label) for spot in _spots(found)],
        fix=first.fix,
        impact=first.impact,
        confidence=_confidence(program, first, kernels),
        targets=targets,
        kernels=kernels,
    )


def _confidence(program: Program, first: Observation, kernels: list[Node] | None) -> Confidence:
    """A kernel that only the AMD build has was written for the wave size that it runs with."""
    is_about_intent = first.rule in ("warp/mixed-width", "warp/cross-group", "warp/half-used-wave")
    if is_about_intent and kernels and not any(program.is_built(kernel, None) for kernel in kernels):
        return "low"
    names = [f"{kernel.file.path} {kernel.qualified_name}".lower() for kernel in kernels or ()]
    names = names or [first.spots[0].path.lower()]
    is_for_wave32 = all(any(word in name for word in lanes().wave32_words) for name in names)
    return "low" if is_for_wave32 and (is_about_intent or first.rule == "warp/size-check") else first.confidence
