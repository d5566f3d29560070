"""Arrays and launches that ask for more shared memory than a target has."""

from collections.abc import Iterator

from wavescope.detectors.emulation.case import Case, Observation, observe
from wavescope.detectors.emulation.rules import emulated
from wavescope.interp.values import UNCERTAIN, Value
from wavescope.knowledge.lanes import lanes
from wavescope.lanes.records import HostLaunch, Run
from wavescope.model import Confidence
from wavescope.program import Node
from wavescope.syntax.ir import Syntax

RULE = "arch/shared-memory-limit"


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
