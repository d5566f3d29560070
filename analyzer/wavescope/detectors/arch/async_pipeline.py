"""CUDA's asynchronous copies, pipelines and barriers."""

from collections.abc import Iterator

from wavescope.detectors.arch.features import missing_features
from wavescope.detectors.detection import Context, Detection, detector

RULE = "arch/async-pipeline"


@detector(RULE)
def async_pipelines(context: Context) -> Iterator[Detection]:
    return missing_features(RULE, context)
