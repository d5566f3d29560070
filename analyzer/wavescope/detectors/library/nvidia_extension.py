"""The modules of Triton, Gluon and TileLang that are NVIDIA's alone."""

from collections.abc import Iterator

from wavescope.detectors.detection import Context, detector
from wavescope.detectors.python.device_names import nvidia_names
from wavescope.detectors.python.use_detections import Result


@detector("library/nvidia-extension")
def nvidia_extension(context: Context) -> Iterator[Result]:
    return nvidia_names("library/nvidia-extension", context)
