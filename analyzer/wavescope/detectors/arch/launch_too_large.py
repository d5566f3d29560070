"""A launch with more threads on one axis than HIP allows."""

from collections.abc import Iterator

from wavescope.detectors.emulation.case import Case, Observation, observe
from wavescope.detectors.emulation.rules import emulated

RULE = "arch/launch-too-large"

_MAX_THREADS_PER_AXIS = 2**32 - 1


@emulated(RULE)
def launch_too_large(case: Case) -> Iterator[Observation]:
    for launch in (launch for survey in case.evidence.surveys for launch in survey.launches):
        blocks, threads = launch.grid[0].constant, launch.block[0].constant
        if blocks and threads and blocks * threads > _MAX_THREADS_PER_AXIS:
            message = f"{blocks:,} blocks of {threads} threads are 2^32 threads or more, which HIP refuses to launch"
            sites = [
                *case.at(launch.at, "edit"),
                *case.source(launch.grid[0].trail, "the number of blocks", "evidence"),
            ]
            yield observe(RULE, case.cause(launch.at), message, sites, launch.kernel)
