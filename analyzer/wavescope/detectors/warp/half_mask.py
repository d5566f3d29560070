"""A 64-bit mask of 32 ones, where all 64 lanes run."""

from collections.abc import Iterator

from wavescope.detectors.emulation.case import Case, Observation, observe, witness
from wavescope.detectors.emulation.emulated_rules import emulated

RULE = "warp/half-mask"


@emulated(RULE)
def half_mask(case: Case) -> Iterator[Observation]:
    for trial in case.evidence.trials:
        for event in trial.run.happened("half-mask"):
            trail = event.value.trail if event.value else ()
            sites = [*case.at(event.at, "edit", "all 64 lanes run this"), *case.source(trail, "names lanes 0-31 only")]
            message = f"The mask of `{event.detail}` leaves lanes 32-63 out; HIP traps on that unless NDEBUG is set"
            seen = witness(trial.launch, event.thread, "gives a mask that lacks its own lane", "its own warp", "a trap")
            yield observe(RULE, case.cause(*trail, event.at), message, sites, trial.run.root, witness=seen)
