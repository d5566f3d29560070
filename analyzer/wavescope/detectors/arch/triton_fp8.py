"""FP8 types in a Triton kernel that the target lacks or encodes differently."""

from collections.abc import Iterator

from wavescope.detectors.detection import Context, detector
from wavescope.detectors.python.device_names import nvidia_names
from wavescope.detectors.python.use_detections import Result, by_target, detection, uses


@detector("arch/triton-fp8")
def nvidia_fp8_types(context: Context) -> Iterator[Result]:
    return nvidia_names("arch/triton-fp8", context)


@detector("arch/triton-fp8")
def reinterpreted_bytes(context: Context) -> Iterator[Result]:
    for use in uses(context, "fp8-bits"):
        message = "These bytes are read as OCP FP8, but the launcher's type is FNUZ on this GPU: each value doubles."
        found = detection(context, use, "arch/triton-fp8", message)
        found.impact, found.confidence = "wrong-result", "medium"
        found.fix = "Pass the type as a constexpr: `tl.float8e4b8` for FNUZ, and `tl.float8e4nv` otherwise."
        yield from by_target(context, use, found, lambda target: target.fp8 == "FNUZ")
