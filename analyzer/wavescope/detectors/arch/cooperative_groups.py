"""The parts of cooperative groups that HIP lacks."""

from collections.abc import Iterator

from wavescope.detectors.arch.features import missing_features
from wavescope.detectors.detection import Context, Detection, detector
from wavescope.detectors.reading import Build, for_each_build
from wavescope.syntax import ir

RULE = "arch/cooperative-groups"

_WIDEST_TILE = 64


@detector(RULE)
def missing_group_features(context: Context) -> Iterator[Detection]:
    return missing_features(RULE, context)


@for_each_build(RULE, with_guarded=True)
def wide_tiles(build: Build) -> Iterator[Detection]:
    for call, place in build.calls(["tiled_partition"]):
        written = (call.callee.arguments if type(call.callee) is ir.Name else None) or ()
        size = max((n for each in written[:1] for n in build.bounds.constants(place.beside(each))), default=0)
        if size > _WIDEST_TILE:
            yield Detection(
                rule=RULE,
                message=f"a tile of {size} threads spans several waves, which HIP's tiles cannot",
                sites=build.sites(place.beside(call.callee)),
                fix="Use tiles of at most 32 threads, and combine them through shared memory.",
                subject="tiles of several warps",
            )
