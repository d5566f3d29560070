"""A library's block that must be made of whole waves."""

from collections.abc import Iterator

from wavescope.detectors.emulation.case import Case, Observation, observe
from wavescope.detectors.emulation.emulated_rules import emulated
from wavescope.interp.values import as_type

RULE = "warp/partial-wave"

_THREADS, _ALGORITHM = 1, 3  # among the template arguments of `cub::BlockLoad` and `BlockStore`


@emulated(RULE)
def partial_wave(case: Case) -> Iterator[Observation]:
    for run in case.evidence.runs() if case.is_wave64 else ():
        for used in (each for each in run.library_types if len(each.arguments) > _ALGORITHM and each.written):
            threads, algorithm = used.arguments[_THREADS], as_type(used.arguments[_ALGORITHM]).name
            if "WARP_TRANSPOSE" in algorithm and threads.constant and threads.constant % case.target.wave_size:
                sites = [
                    *case.source(threads.trail, f"{threads.constant} threads"),
                    *case.at(used.written, "use", "transposes by whole waves"),
                ]
                message = f"`{algorithm}` needs whole waves, and {threads.constant} threads are not a multiple of 64"
                yield observe(RULE, case.cause(*threads.trail, *filter(None, [used.written])), message, sites, run.root)
