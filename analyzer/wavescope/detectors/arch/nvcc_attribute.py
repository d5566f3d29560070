"""Attributes that only nvcc knows."""

from collections.abc import Iterator

from wavescope.detectors.arch.features import missing_features
from wavescope.detectors.detection import Context, Detection, detector

RULE = "arch/nvcc-attribute"


@detector(RULE)
def nvcc_attributes(context: Context) -> Iterator[Detection]:
    return missing_features(RULE, context)
