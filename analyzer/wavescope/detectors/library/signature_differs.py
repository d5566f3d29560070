"""A call whose counterpart takes other arguments."""

from collections.abc import Iterator

from wavescope.detectors.detection import Context, Detection, detector
from wavescope.detectors.library.unported import unported_uses

RULE = "library/signature-differs"


@detector(RULE)
def signature_differs(context: Context) -> Iterator[Detection]:
    return unported_uses(RULE, context)
