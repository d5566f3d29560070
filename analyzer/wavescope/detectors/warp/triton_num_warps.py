"""A `num_warps` that asks for more threads than a block may have once a wave has 64."""

from collections.abc import Iterator

from wavescope.detectors.detection import Context, detector
from wavescope.detectors.python.launch_options import by_value, coming_to
from wavescope.detectors.python.use_detections import Result, by_target, detection

_MOST_THREADS = 1024


@detector("warp/triton-num-warps")
def num_warps(context: Context) -> Iterator[Result]:
    for use in by_value(context, "warps", "tuned-warps", "derived-warps"):
        excess = f"{use.number * 64:,} threads with 64 lanes, and a block may have {_MOST_THREADS:,}."
        if use.kind == "derived-warps":
            message = (
                "`num_warps` is a count divided by 32. With 64 lanes that is twice the threads, and fails past 16."
            )
        elif use.kind == "tuned-warps":
            message = (
                f"Every configuration has `num_warps` of {use.number} or more, so the autotuner has none left: {excess}"
            )
        else:
            message = f"`num_warps` {'is' if use.is_likely else 'can reach'} {use.number}, which is {excess}"
        found = detection(context, use, "warp/triton-num-warps", message)
        found.confidence = "high" if use.is_likely else "medium"
        if use.number * 32 <= _MOST_THREADS:  # or else it fails on NVIDIA too
            yield from by_target(context, use, found, coming_to(use))
