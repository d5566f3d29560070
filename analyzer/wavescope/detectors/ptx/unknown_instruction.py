"""Inline PTX with no known replacement."""

from collections.abc import Iterator

from wavescope.detectors.detection import Context, Detection, detector
from wavescope.detectors.ptx.inline import inline_ptx

RULE = "ptx/unknown-instruction"


@detector(RULE)
def unknown_instruction(context: Context) -> Iterator[Detection]:
    return inline_ptx(RULE, context)
