"""Kernels that are right in 32-lane groups, and the lines to change for them to use whole waves."""

from collections.abc import Iterator

from wavescope.detectors.emulation.case import Case, Observation, observe
from wavescope.detectors.emulation.emulated_rules import emulated
from wavescope.lanes.marks import NVIDIA_WIDTH, ON_HOST, POSITIONS, WIDE, WIDTH

RULE = "warp/half-used-wave"


@emulated(RULE)
def half_used_wave(case: Case) -> Iterator[Observation]:
    for trial in case.evidence.trials if case.is_wave64 else ():
        run, launch = trial.run, trial.launch
        fixed = case.marks(run.seen, "span", *POSITIONS, "count")
        exchanges = any(step.operation != "barrier" for step in run.steps.values())
        cooperates = exchanges or (run.steps and any(each.kind == "lane" for each in fixed))
        if not fixed or not cooperates or run.used & (WIDTH | WIDE):
            continue
        if case.is_chosen_for_amd(place for mark in fixed for place in (*mark.trail[:1], mark.at)):
            continue
        marks = [
            *fixed,
            *case.marks(launch.block_tags | (launch.host.shared.tags if launch.host else 0), "count", "times"),
        ]
        marks = [each for each in marks if each.detail != "register"] or marks
        marks += [
            each
            for each in case.marks(run.seen, "times")
            if each.detail != ON_HOST and any(each.trail[:1] == other.trail[:1] for other in fixed)
        ]
        sites = [site for mark in marks for site in (*case.at(mark.at, "edit"), *case.source(mark.trail[:1], ""))]
        sized = (
            array
            for array in run.shared.values()
            if array.type.length == NVIDIA_WIDTH or case.marks(array.type.tags, "count")
        )
        sites += case.uses((array.at for array in sized), "edit")
        message = "Works in 32-lane groups, so each cross-lane step uses half of a 64-lane wave"
        yield observe(RULE, case.cause(*marks[0].trail, marks[0].at), message, sites, run.root)
