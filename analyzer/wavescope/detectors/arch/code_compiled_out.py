"""An `#if` leaves the AMD build without the code that does the work."""

from collections.abc import Iterator

from wavescope.detectors.arch.conditionals import lost_branches
from wavescope.detectors.detection import Context, Detection, detector

RULE = "arch/code-compiled-out"


@detector(RULE)
def code_compiled_out(context: Context) -> Iterator[Detection]:
    return lost_branches(RULE, context)
