"""A library whose counterpart in ROCm has another API, or that has none."""

from collections.abc import Iterator

from wavescope.detectors.detection import Context, Detection, detector
from wavescope.detectors.library.unported import unported_uses

RULE = "library/no-drop-in"


@detector(RULE)
def no_drop_in(context: Context) -> Iterator[Detection]:
    return unported_uses(RULE, context)
