"""Tests of the compute capability, and FP8's two encodings."""

from collections.abc import Iterator

from wavescope.detectors.detection import Context, detector
from wavescope.detectors.python.uses import Result, by_target, detection, uses
from wavescope.knowledge.targets import version_text
from wavescope.model import Confidence
from wavescope.python.schema import Use

_VOLTA, _AMPERE = 70, 80


@detector("arch/python-capability")
def capability(context: Context) -> Iterator[Result]:
    for use in uses(context, "capability"):
        passing = [each for each in context.targets if each.id in (*use.sure, *use.doubtful)]
        reports = ", ".join(f"{each.product} reports {version_text(each.capability)}" for each in passing)
        found = detection(
            context, use, "arch/python-capability", f"This test takes an AMD GPU for an NVIDIA one: {reports}."
        )
        found.confidence = _confidence(use)
        yield from by_target(context, use, found, passing.__contains__)


def _confidence(use: Use) -> Confidence:
    """Every target has bfloat16 and what older generations added. A project's own wrapper may answer so on purpose."""
    if use.detail == "wrapped":
        return "medium"
    return "high" if use.number > _AMPERE else "medium" if use.number >= _VOLTA and use.is_likely else "low"


@detector("arch/torch-fp8", "arch/triton-fp8")
def fp8(context: Context) -> Iterator[Result]:
    for use in uses(context, "scaled-mm", "fp8-limit", "fp8-bits"):
        if use.kind == "scaled-mm":
            found = detection(
                context,
                use,
                "arch/torch-fp8",
                "`torch._scaled_mm` takes only the FNUZ types on this GPU, and is given OCP.",
            )
            found.impact = "runtime-error"
        elif use.kind == "fp8-limit":
            message = "Values are scaled to 448, but their type is FNUZ on this GPU, which ends at 240."
            found = detection(context, use, "arch/torch-fp8", message)
            found.fix, found.work = "Take the limit from the type: `torch.finfo(dtype).max`.", "mechanical"
        else:
            message = (
                "These bytes are read as OCP FP8, but the launcher's type is FNUZ on this GPU: each value doubles."
            )
            found = detection(context, use, "arch/triton-fp8", message)
            found.impact, found.confidence = "wrong-result", "medium"
            found.fix = "Pass the type as a constexpr: `tl.float8e4b8` for FNUZ, and `tl.float8e4nv` otherwise."
        yield from by_target(context, use, found, lambda target: target.fp8 == "FNUZ")
