"""The parts of cooperative groups that HIP lacks."""

from collections.abc import Iterator

from wavescope.detectors.arch.features import missing_features
from wavescope.detectors.detection import Context, Detection, detector

RULE = "arch/cooperative-groups"


@detector(RULE)
def missing_group_features(context: Context) -> Iterator[Detection]:
    return missing_features(RULE, context)
