"""Launch options that only NVIDIA's back end of Triton takes."""

from collections.abc import Iterator

from wavescope.detectors.detection import Context, detector
from wavescope.detectors.python.launch_options import by_value
from wavescope.detectors.python.use_detections import Result, by_target, detection
from wavescope.knowledge.python import python_table


@detector("arch/triton-launch-option")
def options(context: Context) -> Iterator[Result]:
    for use in by_value(context, "option"):
        message = f"AMD's back end has no option `{use.name}`, so the launch raises `KeyError`."
        found = detection(context, use, "arch/triton-launch-option", message)
        found.fix = python_table().nvidia_options[use.name]
        yield from by_target(context, use, found)
