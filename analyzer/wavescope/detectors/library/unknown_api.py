"""A library's name that the catalogue does not know."""

from collections.abc import Iterator

from wavescope.detectors.detection import Context, Detection, detector
from wavescope.detectors.library.unported import unported_uses

RULE = "library/unknown-api"


@detector(RULE)
def unknown_api(context: Context) -> Iterator[Detection]:
    return unported_uses(RULE, context)
