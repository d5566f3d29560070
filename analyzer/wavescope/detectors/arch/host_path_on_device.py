"""Without `__CUDA_ARCH__`, the GPU runs the branch that was written for the host."""

from collections.abc import Iterator

from wavescope.detectors.arch.conditionals import lost_branches
from wavescope.detectors.detection import Context, Detection, detector

RULE = "arch/host-path-on-device"


@detector(RULE)
def host_path_on_device(context: Context) -> Iterator[Detection]:
    return lost_branches(RULE, context)
