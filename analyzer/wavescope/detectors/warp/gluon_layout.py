"""A Gluon layout that is made for 32 lanes."""

from collections.abc import Iterator

from wavescope.detectors.detection import Context, detector
from wavescope.detectors.python.launch_options import by_value, coming_to
from wavescope.detectors.python.use_detections import Result, by_target, detection


@detector("warp/gluon-layout")
def layouts(context: Context) -> Iterator[Result]:
    for use in by_value(context, "layout"):
        if use.number == 32 and (use.sure or use.doubtful):
            message = "This layout spreads a tensor over 32 threads per warp, and a wave has 64."
            yield from by_target(context, use, detection(context, use, "warp/gluon-layout", message), coming_to(use))
