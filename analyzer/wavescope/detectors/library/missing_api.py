"""A function or a type that ROCm's counterpart of a library lacks."""

from collections.abc import Iterator

from wavescope.detectors.detection import Context, Detection, detector
from wavescope.detectors.library.unported import unported_uses

RULE = "library/missing-api"


@detector(RULE)
def missing_api(context: Context) -> Iterator[Detection]:
    return unported_uses(RULE, context)
