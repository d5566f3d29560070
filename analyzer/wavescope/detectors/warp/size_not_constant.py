"""`warpSize` where C++ needs a constant."""

from collections.abc import Iterator

from wavescope.detectors.emulation.case import Case, Observation, observe
from wavescope.detectors.emulation.emulated_rules import emulated

RULE = "warp/size-not-constant"


@emulated(RULE)
def size_not_constant(case: Case) -> Iterator[Observation]:
    for _, event in case.events("not-constant"):
        origins = [mark.at for mark in case.marks(event.value.tags if event.value else 0, "width")][:1]
        sites = case.at(event.at, "edit", f"{event.detail} needs a constant")
        sites += [site for at in origins for site in case.at(at, "evidence", "not a constant")[:1]]
        message = f"`warpSize` is not a constant expression in HIP, and is used in {event.detail}"
        yield observe(RULE, case.cause(*origins, event.at), message, sites)
