"""PyTorch code that counts on OCP's FP8 where the GPU has FNUZ."""

from collections.abc import Iterator

from wavescope.detectors.detection import Context, detector
from wavescope.detectors.python.use_detections import Result, by_target, detection, uses


@detector("arch/torch-fp8")
def torch_fp8(context: Context) -> Iterator[Result]:
    for use in uses(context, "scaled-mm", "fp8-limit"):
        if use.kind == "scaled-mm":
            message = "`torch._scaled_mm` takes only the FNUZ types on this GPU, and is given OCP."
            found = detection(context, use, "arch/torch-fp8", message)
            found.impact = "runtime-error"
        else:
            message = "Values are scaled to 448, but their type is FNUZ on this GPU, which ends at 240."
            found = detection(context, use, "arch/torch-fp8", message)
            found.fix, found.work = "Take the limit from the type: `torch.finfo(dtype).max`.", "mechanical"
        yield from by_target(context, use, found, lambda target: target.fp8 == "FNUZ")
