"""Tests of the compute capability that an AMD GPU passes by accident."""

from collections.abc import Iterator

from wavescope.detectors.detection import Context, detector
from wavescope.detectors.python.use_detections import Result, by_target, detection, uses
from wavescope.knowledge.targets import version_text
from wavescope.model import Confidence
from wavescope.python.schema import Use

_VOLTA, _AMPERE = 70, 80


@detector("arch/python-capability")
def capability(context: Context) -> Iterator[Result]:
    for use in uses(context, "capability"):
        passing = [each for each in context.targets if use.is_open_on(each.id)]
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
