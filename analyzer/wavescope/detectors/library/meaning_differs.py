"""A name whose counterpart builds, and does something else."""

from collections.abc import Iterator

from wavescope.detectors.detection import Context, Detection, detector
from wavescope.detectors.library.unported import unported_uses

RULE = "library/meaning-differs"


@detector(RULE)
def meaning_differs(context: Context) -> Iterator[Detection]:
    return unported_uses(RULE, context)
