"""A 64-bit mask that names lanes which are not running."""

from collections.abc import Iterator

from wavescope.detectors.emulation.case import Case, Observation, observe, witness
from wavescope.detectors.emulation.emulated_rules import emulated
from wavescope.interp.values import DATA, GUESS, OPAQUE
from wavescope.lanes.marks import FIXED, THREAD
from wavescope.model import Confidence

RULE = "warp/absent-lanes"


@emulated(RULE)
def absent_lanes(case: Case) -> Iterator[Observation]:
    for trial in case.evidence.trials:
        run, launch = trial.run, trial.launch
        for event in run.happened("absent-lanes") if not run.forced_tags and not run.is_unfit else ():
            is_by_lanes = event.tags & THREAD and (event.tags & FIXED or case.marks(event.tags, "bound"))
            if event.tags & OPAQUE or (launch.is_open and not is_by_lanes and case.is_wave64):
                continue
            if case.program.defines("NDEBUG", case.file, case.target):
                continue
            trail = event.value.trail if event.value else ()
            sites = [
                *case.at(event.at, "edit", f"only {event.facts} lanes run this"),
                *case.source(trail, "names every lane", "use"),
            ]
            message = (
                f"The mask of `{event.detail}` names lanes that are not running; HIP traps on that unless NDEBUG is set"
            )
            what = f"names lanes that are absent: {event.facts} of its wave's {case.target.wave_size} are running"
            seen = witness(launch, event.thread, what, "the lanes of its warp", "a trap")
            confidence: Confidence = "medium" if event.tags & (GUESS | DATA) else "high"
            yield observe(RULE, case.owner(event.at), message, sites, run.root, confidence=confidence, witness=seen)
