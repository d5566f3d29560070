"""Inline PTX of a family that has a known replacement."""

from collections.abc import Iterator

from wavescope.detectors.detection import Context, Detection, detector
from wavescope.detectors.ptx.inline import inline_ptx

RULE = "ptx/inline-assembly"


@detector(RULE)
def inline_assembly(context: Context) -> Iterator[Detection]:
    return inline_ptx(RULE, context)
