"""Programmatic dependent launch in a Triton kernel."""

from collections.abc import Iterator

from wavescope.detectors.detection import Context, detector
from wavescope.detectors.python.device_names import nvidia_names
from wavescope.detectors.python.use_detections import Result


@detector("arch/triton-dependent-launch")
def dependent_launch(context: Context) -> Iterator[Result]:
    return nvidia_names("arch/triton-dependent-launch", context)
