"""A launch with more threads on one axis than HIP allows."""

import re
from collections.abc import Iterator

from wavescope.detectors.arch.configurations import configurations
from wavescope.detectors.detection import Detection
from wavescope.detectors.emulation.case import Case, Observation, observe
from wavescope.detectors.emulation.emulated_rules import emulated
from wavescope.detectors.reading import Build, for_each_build
from wavescope.knowledge.toolkit import toolkit
from wavescope.program import Node
from wavescope.program.flow import Expression, name_of
from wavescope.syntax import ir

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
            capped = [
                each for each in build.bounds.along_x(launch.grid) if (each.is_capped or each.exact) and each.origin
            ]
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
    hosts = [each for each in found if (each.kind == "host" or each.facts.is_host_too) and _caps(each, build)]
    for _ in range(_CALLER_LEVELS):
        helpers = [each for each in hosts if not program.graph.kernels_launched_by(each)]
        hosts = list(dict.fromkeys([*hosts, *(c for each in helpers for c in build.flow.typing.callers(each))]))
    return [each for each in hosts if program.graph.kernels_launched_by(each)]


def _caps(node: Node, build: Build) -> bool:
    """Whether it takes a minimum with that number, or compares something with it."""
    function = build.function(node)
    for place in (Expression(each, function) for each in function.parents) if function else ():
        match syntax := place.syntax:
            case ir.Call() if name_of(syntax) == "min":
                operands = syntax.arguments
            case ir.Conditional(condition=ir.Binary(operator="<" | ">" | "<=" | ">=") as test):
                operands = [test.left, test.right]
            case _:
                continue
        if any(_is_the_limit(place.beside(each), build) for each in operands):
            return True
    return False


def _is_the_limit(value: Expression, build: Build) -> bool:
    """Fields and calls are costly to follow, and seldom hold a constant."""
    parts = list(build.flow.ingredients(value))
    is_asked = any(name_of(each.syntax) == "maxGridSize" for each in parts)
    is_plain = not any(type(each.syntax) is ir.Member or build.flow.callee_nodes(each) for each in parts)
    return (is_asked or is_plain) and build.bounds.constant(value) == toolkit().blocks_on_nvidia
