"""A mask that was left in a shuffle that takes none."""

from collections.abc import Iterator

from wavescope.detectors.emulation.case import Case, Observation, observe
from wavescope.detectors.emulation.emulated_rules import emulated

RULE = "warp/mask-as-value"


@emulated(RULE)
def mask_as_value(case: Case) -> Iterator[Observation]:
    for _, event in case.events("mask-as-value"):
        trail = event.value.trail if event.value else ()
        sites = [*case.at(event.at, "edit", "takes no mask"), *case.source(trail, "the mask", "evidence")]
        message = (
            f"`{event.detail}` takes no mask, so it shuffles the mask itself and takes the value for a lane number"
        )
        yield observe(RULE, case.cause(event.at), message, sites)
