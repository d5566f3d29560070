"""`num_ctas` on a GPU that has no clusters."""

from collections.abc import Iterator

from wavescope.detectors.detection import Context, detector
from wavescope.detectors.python.launch_options import by_value
from wavescope.detectors.python.use_detections import Result, by_target, detection


@detector("arch/triton-cluster")
def clusters(context: Context) -> Iterator[Result]:
    for use in by_value(context, "clusters"):
        message = f"`num_ctas={use.number}` asks for a cluster of blocks, which this GPU does not have."
        found = detection(context, use, "arch/triton-cluster", message)
        yield from by_target(context, use, found, lambda target: "clusters" not in target.features)
