"""Thread-block clusters on GPUs that have none."""

from collections.abc import Iterator

from wavescope.detectors.arch.features import missing_features
from wavescope.detectors.detection import Context, Detection, detector

RULE = "arch/cluster"


@detector(RULE)
def clusters(context: Context) -> Iterator[Detection]:
    return missing_features(RULE, context)
