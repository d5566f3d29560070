"""Programmatic dependent launch, which HIP lacks."""

from collections.abc import Iterator

from wavescope.detectors.arch.features import missing_features
from wavescope.detectors.detection import Context, Detection, detector

RULE = "arch/dependent-launch"


@detector(RULE)
def dependent_launches(context: Context) -> Iterator[Detection]:
    return missing_features(RULE, context)
