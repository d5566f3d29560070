"""The `*_sync` intrinsics before ROCm 7.0."""

from collections.abc import Iterator

from wavescope.detectors.detection import Context, Detection, detector
from wavescope.knowledge.lanes import lanes
from wavescope.program import Site

_OPT_IN = "HIP_ENABLE_WARP_SYNC_BUILTINS"
_NEVER_BEFORE_7 = ("__syncwarp", "__reduce_")


@detector("warp/sync-unavailable")
def sync_before_rocm_7(context: Context) -> Iterator[Detection]:
    program, target = context.program, context.targets[0]
    if context.rocm >= (7, 0):
        return
    missing: dict[str, list[Site]] = {}
    for site in program.occurrences([*lanes().masked_intrinsics(), "__activemask"]):
        name = site.code
        is_enabled = not name.startswith(_NEVER_BEFORE_7) and program.defines(_OPT_IN, site.file, target)
        if not is_enabled and not program.defines(name, site.file, target):
            missing.setdefault(name, []).append(site)
    for name, sites in sorted(missing.items()):
        remedy = "" if name.startswith(_NEVER_BEFORE_7) else f" unless {_OPT_IN} is defined"
        yield Detection(
            rule="warp/sync-unavailable",
            message=f"`{name}` is undeclared before ROCm 7.0{remedy}",
            sites=sites,
            subject=name,
        )
