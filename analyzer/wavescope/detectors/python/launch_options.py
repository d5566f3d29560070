"""Triton's `num_warps`, `num_ctas` and other options, and Gluon's layouts."""

from collections.abc import Callable, Iterator

from msgspec.structs import replace

from wavescope.detectors.detection import Context, detector
from wavescope.detectors.python.uses import Result, by_target, detection, uses
from wavescope.knowledge.python import python_table
from wavescope.knowledge.targets import Target
from wavescope.python.schema import Use, UseKind

_MOST_THREADS = 1024


def _by_value(context: Context, *kinds: UseKind) -> Iterator[Use]:
    """The launches that take one value are one finding."""
    groups: dict[object, list[Use]] = {}
    for use in uses(context, *kinds):
        groups.setdefault((use.kind, use.name, use.number, use.places[0]), []).append(use)
    for group in groups.values():
        running = [each for each in group if each.sure] or [each for each in group if each.doubtful] or group
        sure = sorted({target for each in running for target in each.sure})
        yield replace(
            running[0],
            places=[place for each in running for place in each.places],
            sure=sure,
            doubtful=sorted({target for each in running for target in each.doubtful}.difference(sure)),
            kernels=[kernel for each in running for kernel in each.kernels],
        )


@detector("warp/triton-num-warps")
def num_warps(context: Context) -> Iterator[Result]:
    for use in _by_value(context, "warps", "tuned-warps", "derived-warps"):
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
            yield from by_target(context, use, found, _coming_to(use))


def _coming_to(use: Use) -> Callable[[Target], bool]:
    return lambda target: target.id in (*use.sure, *use.doubtful) or not (use.sure or use.doubtful)


@detector("arch/triton-cluster")
def clusters(context: Context) -> Iterator[Result]:
    for use in _by_value(context, "clusters"):
        message = f"`num_ctas={use.number}` asks for a cluster of blocks, which this GPU does not have."
        found = detection(context, use, "arch/triton-cluster", message)
        yield from by_target(context, use, found, lambda target: "clusters" not in target.features)


@detector("arch/triton-launch-option")
def options(context: Context) -> Iterator[Result]:
    for use in _by_value(context, "option"):
        message = f"AMD's back end has no option `{use.name}`, so the launch raises `KeyError`."
        found = detection(context, use, "arch/triton-launch-option", message)
        found.fix = python_table().nvidia_options[use.name]
        yield from by_target(context, use, found)


@detector("warp/gluon-layout")
def layouts(context: Context) -> Iterator[Result]:
    for use in _by_value(context, "layout"):
        if use.number == 32 and (use.sure or use.doubtful):
            message = "This layout spreads a tensor over 32 threads per warp, and a wave has 64."
            yield from by_target(context, use, detection(context, use, "warp/gluon-layout", message), _coming_to(use))
