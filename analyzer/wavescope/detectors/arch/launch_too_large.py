"""A launch with more threads on one axis than HIP allows."""

import re
from collections.abc import Iterator

from wavescope.detectors.arch.configurations import configurations
from wavescope.detectors.detection import Detection
from wavescope.detectors.emulation.case import Case, Observation, observe
from wavescope.detectors.emulation.rules import emulated
from wavescope.detectors.reading import Build, for_each_build
from wavescope.knowledge.toolkit import toolkit
from wavescope.program import Node

RULE = "arch/launch-too-large"

_LARGEST_INT = re.compile(
    r"2'?147'?483'?647|0[xX]7[fF']{7}|<<\s*31\s*\)\s*-|INT(?:32)?_MAX|maxGridSize|numeric_limits<\s*(?:std::)?int(?:32_t)?\s*>"
)
_CALLER_LEVELS = 3


@emulated(RULE)
def launch_too_large(case: Case) -> Iterator[Observation]:
    for launch in (launch for survey in case.evidence.surveys for launch in survey.launches):
        blocks, threads = launch.grid[0].constant, launch.block[0].constant
        if blocks and threads and blocks * threads > toolkit().threads_per_axis:
            message = f"{blocks:,} blocks of {threads} threads are 2^32 threads or more, which HIP refuses to launch"
            sites = [
                *case.at(launch.at, "edit"),
                *case.source(launch.grid[0].trail, "the number of blocks", "evidence"),
            ]
            yield observe(RULE, case.cause(launch.at), message, sites, launch.kernel)


@for_each_build(RULE)
def capped_at_nvidias_limit(build: Build) -> Iterator[Detection]:
    """Who caps a grid expects to reach the cap."""
    for function in filter(None, map(build.function, _near_the_limit(build))):
        for launch in configurations(function):
            capped = [each for each in build.bounds.along_x(launch.grid) if each.is_capped and each.origin]
            for grid in (each for each in capped if each.high == toolkit().blocks_on_nvidia):
                threads = min(each.high for each in build.bounds.along_x(launch.block))
                if grid.high * threads > toolkit().threads_per_axis:
                    assert grid.origin
                    yield Detection(
                        rule=RULE,
                        message="The grid is capped at NVIDIA's 2^31 - 1 blocks, but HIP refuses 2^32 threads or more",
                        sites=[*build.sites(grid.origin), *(each.as_role("use") for each in build.sites(launch.at))],
                        fix="Cap the grid at (2^32 - 1) / blockDim.x blocks, and let the kernel stride over the rest.",
                        confidence="medium",
                    )


def _near_the_limit(build: Build) -> list[Node]:
    """The launchers that may get to see that number, so that the others need not be parsed."""
    program, found = build.program, dict[Node, None]()
    for file in program.files:
        for start in (each.start() for each in _LARGEST_INT.finditer(file.code)):
            owner, declaration = file.owner_at(start), file.declaration_at(start)
            if owner and owner.kind != "macro":
                found[owner] = None
            else:
                names = [owner.name] if owner else declaration.names if declaration else []
                found |= dict.fromkeys(build.flow.users(names))
    hosts = [each for each in found if each.kind == "host" or each.facts.is_host_too]
    for _ in range(_CALLER_LEVELS):
        helpers = [each for each in hosts if not program.graph.kernels_launched_by(each)]
        hosts = list(dict.fromkeys([*hosts, *(c for each in helpers for c in build.flow.typing.callers(each))]))
    return [each for each in hosts if program.graph.kernels_launched_by(each)]
