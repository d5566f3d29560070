"""Arrays and launches that ask for more shared memory than a target has."""

import re
from collections.abc import Iterator

from wavescope.detectors.arch.configurations import configurations
from wavescope.detectors.detection import Context, Detection, detector
from wavescope.detectors.emulation.case import Case, Observation, observe
from wavescope.detectors.emulation.rules import emulated
from wavescope.detectors.emulation.units import emulate_files
from wavescope.detectors.reading import Build, merged
from wavescope.interp.values import UNCERTAIN, Value
from wavescope.knowledge.lanes import lanes
from wavescope.lanes.records import HostLaunch, Run
from wavescope.model import Confidence
from wavescope.program import Node
from wavescope.program.control import conditions
from wavescope.syntax.ir import Syntax

RULE = "arch/shared-memory-limit"

_FIELD_AS_THIRD = re.compile(r"(?:<<<|Launch\w+\s*\()[^;]*?,[^;]*?,[^;,>]*?\w(?:\.|->)[A-Za-z_]\w*\s*[,>+]")


@emulated(RULE)
def shared_memory_limit(case: Case) -> Iterator[Observation]:
    evidence, limit = case.evidence, case.target.shared_memory_bytes
    for survey in evidence.surveys:
        asked = [*survey.run.requests, *((each.at, each.shared, _is_conditional(each)) for each in survey.launches)]
        for at, size, is_conditional in asked:
            if size.constant and limit < size.constant < 2**31:
                yield _too_much(case, size, size.constant, at, is_conditional, None)
    declared: list[tuple[Run, list[HostLaunch]]] = [(each.run, each.launches) for each in evidence.outlines]
    declared += [(each.run, [each.launch.host] if each.launch.host else []) for each in evidence.trials]
    for run, launches in declared:
        arrays = sorted(
            (each for each in run.shared.values() if each.size and not each.is_dynamic), key=lambda each: -each.size
        )
        static = sum(array.size for array in arrays)
        if static > limit:
            sites = [site for array in arrays for site in case.at(array.at, "edit", _kib(array.size))]
            message = f"The kernel declares {_kib(static)} of shared memory, more than a block can have"
            yield observe(RULE, case.cause(arrays[0].at), message, sites, run.root, impact="build-error")
        for launch in launches if static <= limit else ():
            if 0 < (dynamic := launch.shared.constant or 0) <= limit < static + dynamic:
                yield _too_much(case, launch.shared, static + dynamic, launch.at, _is_conditional(launch), run.root)


@detector(RULE)
def size_kept_in_a_field(context: Context) -> Iterator[Detection]:
    """The runs do not know what an object holds that was filled in before its launcher is called."""
    runs = (found for result in context.shared(emulate_files) for found in result.observations.values())
    spots = [spot for found in runs for each in found if each.rule == RULE for spot in each.spots]
    known = {(spot.path, context.program.by_path[spot.path].line_of(spot.start)) for spot in spots}
    for each in merged(_sizes_in_fields, context):
        each.sites = [site for site in each.sites if site.role == "edit" or (site.file.path, site.line) not in known]
        if any(site.role == "use" for site in each.sites):
            yield each


def _sizes_in_fields(build: Build) -> Iterator[Detection]:
    sites = (launch.site for launch in build.program.graph.launch_sites)
    owners = dict.fromkeys(site.owner for site in sites if _FIELD_AS_THIRD.search(site.code))
    for function in filter(None, (build.function(each) for each in owners if each and each.kind == "host")):
        for launch in configurations(function):
            for size in build.bounds.of(launch.shared) if launch.shared else ():
                targets = [each for each in build.targets if each.shared_memory_bytes < size.low < 2**31]
                if targets and size.origin and size.origin.scope is not function:
                    home = size.origin.scope.node
                    tests = [each.test.scope.node for at in (size.origin, launch.at) for each in conditions(at)]
                    asks_device = any(each and lanes().shared_limit_queries & each.names for each in (home, *tests))
                    yield Detection(
                        rule=RULE,
                        message="This size of shared memory reaches a launch, and is more than a block can have",
                        sites=[
                            *build.sites(size.origin),
                            *(each.as_role("use", "launched with it") for each in build.sites(launch.at)),
                        ],
                        confidence="low" if asks_device else "medium",
                        targets=targets,
                    )


def _is_conditional(launch: HostLaunch) -> bool:
    return any(tags & UNCERTAIN for _, tags in launch.guards)


def _too_much(case: Case, size: Value, total: int, at: Syntax, is_conditional: bool, root: Node | None) -> Observation:
    sites = [*case.at(at, "edit", _kib(total)), *case.source(size.trail, "the size comes from here", "evidence")]
    asks_device = any(site.owner and not lanes().shared_limit_queries.isdisjoint(site.owner.names) for site in sites)
    confidence: Confidence = "low" if asks_device and is_conditional else "medium" if is_conditional else "high"
    message = f"Asks for {_kib(total)} of shared memory, more than a block can have"
    return observe(RULE, f"{case.owner(at)} {total}", message, sites, root, confidence=confidence)


def _kib(size: int) -> str:
    return f"{size / 1024:.1f} KiB".replace(".0 ", " ")
