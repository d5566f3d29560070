"""Device functions of CUDA's that HIP does not declare."""

from collections.abc import Iterator

from wavescope.detectors.arch.features import missing_features
from wavescope.detectors.detection import Context, Detection, detector

RULE = "arch/missing-intrinsic"


@detector(RULE)
def missing_intrinsics(context: Context) -> Iterator[Detection]:
    return missing_features(RULE, context)
