"""A precision of `tl.dot` that the target does not take."""

from collections.abc import Iterator

from msgspec.structs import replace

from wavescope.detectors.detection import Context, detector
from wavescope.detectors.python.use_detections import Result, by_target, detection, uses
from wavescope.knowledge.python import python_table
from wavescope.python.schema import Use


@detector("arch/triton-dot-precision")
def dot_precision(context: Context) -> Iterator[Result]:
    """One finding for each place that chooses the value."""
    groups: dict[object, list[Use]] = {}
    for use in uses(context, "precision"):
        groups.setdefault((use.places[-1], repr((use.sure, use.doubtful))), []).append(use)
    for group in groups.values():
        places = [group[0].places[-1], *(replace(each.places[0], role="use") for each in group)]
        use = replace(group[0], places=places, kernels=[kernel for each in group for kernel in each.kernels])
        found = detection(
            context, use, "arch/triton-dot-precision", f'`tl.dot` has no precision "{use.name}" on this GPU.'
        )
        taking = python_table().precisions[use.name]
        yield from by_target(context, use, found, lambda target: target.id not in taking)  # noqa: B023
