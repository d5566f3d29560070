"""A block that leaves part of its last wave idle."""

from collections.abc import Iterator
from math import prod

from wavescope.detectors.emulation.case import Case, Observation, observe
from wavescope.detectors.emulation.emulated_rules import emulated
from wavescope.lanes.marks import NVIDIA_WIDTH

RULE = "arch/partial-wave-block"


@emulated(RULE)
def partial_wave_block(case: Case) -> Iterator[Observation]:
    launches = (launch for survey in case.evidence.surveys for launch in survey.launches)
    distinct = {
        (each.at, each.kernel, prod(axis.constant or 0 for axis in each.block), each.block[0].trail[:1]): each
        for each in launches
    }
    for (at, kernel, threads, trail), launch in distinct.items() if case.is_wave64 else ():
        if threads >= NVIDIA_WIDTH and threads % case.target.wave_size and not case.is_chosen_for_amd(trail):
            message = f"A block of {threads} threads leaves part of its last 64-lane wave idle"
            sites = [*case.at(at, "edit"), *case.source(trail, "the block size")]
            yield observe(RULE, f"{case.cause(*launch.block[0].trail, at)} {threads}", message, sites, kernel)
