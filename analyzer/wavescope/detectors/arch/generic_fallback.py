"""HIP takes a branch that works, but was written for older GPUs."""

from collections.abc import Iterator

from wavescope.detectors.arch.conditionals import lost_branches
from wavescope.detectors.detection import Context, Detection, detector

RULE = "arch/generic-fallback"


@detector(RULE)
def generic_fallback(context: Context) -> Iterator[Detection]:
    return lost_branches(RULE, context)
