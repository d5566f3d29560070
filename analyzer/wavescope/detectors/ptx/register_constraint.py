"""An empty `asm` statement that names one of NVIDIA's register classes."""

from collections.abc import Iterator

from wavescope.detectors.detection import Context, Detection, detector
from wavescope.detectors.ptx.inline import inline_ptx

RULE = "ptx/register-constraint"


@detector(RULE)
def register_constraint(context: Context) -> Iterator[Detection]:
    return inline_ptx(RULE, context)
