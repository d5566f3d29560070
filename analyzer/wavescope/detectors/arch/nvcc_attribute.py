"""Attributes that only nvcc knows."""

from collections.abc import Iterator

from wavescope.detectors.arch.features import missing_features
from wavescope.detectors.arch.launch_bounds import BOUNDS, bounds_by_file
from wavescope.detectors.detection import Context, Detection, detector

RULE = "arch/nvcc-attribute"


@detector(RULE)
def nvcc_attributes(context: Context) -> Iterator[Detection]:
    return missing_features(RULE, context)


@detector(RULE)
def bounds_for_a_cluster(context: Context) -> Iterator[Detection]:
    for bounds, targets in bounds_by_file(context):
        three = (at for at, given in bounds.items() if len(given) == 3)
        if sites := [at for at in three if "#" not in at.file.code[at.end : bounds[at][-1].end]]:
            yield Detection(
                rule=RULE,
                message=f"HIP's `{BOUNDS}` takes no third argument",
                sites=sites,
                fix="Drop the limit on blocks per cluster for the HIP build.",
                targets=targets,
                subject=BOUNDS,
            )
