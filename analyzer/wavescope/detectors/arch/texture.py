"""Textures and surfaces on GPUs that have none."""

from collections.abc import Iterator

from wavescope.detectors.arch.features import missing_features
from wavescope.detectors.detection import Context, Detection, detector

RULE = "arch/texture"


@detector(RULE)
def textures(context: Context) -> Iterator[Detection]:
    return missing_features(RULE, context)
