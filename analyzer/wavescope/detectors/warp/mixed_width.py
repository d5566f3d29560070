"""A fixed 32 that meets the hardware's width in one kernel."""

from collections.abc import Iterator

from wavescope.detectors.emulation.blame import faults, fixed_sites, kernel_marks, width_sites
from wavescope.detectors.emulation.case import Case, Observation, observe
from wavescope.detectors.emulation.emulated_rules import emulated
from wavescope.lanes.marks import ON_HOST

RULE = "warp/mixed-width"


@emulated(RULE)
def mixed_width(case: Case) -> Iterator[Observation]:
    for fault in faults(case, RULE):
        tags, overrun = fault.tags, fault.overrun
        fixed = kernel_marks(case, fault)
        counts = [each for each in case.marks(tags, "constant") if each.detail != ON_HOST]
        sites = fixed_sites(case, fixed or counts) + fixed_sites(
            case, [each for each in counts if each.trail and each.trail[0].text == "5"]
        )
        sites += [
            site
            for mark in case.marks(tags, "unwritten")
            for site in case.at(
                mark.at, "evidence" if fixed else "edit", f"reads slots of `{mark.detail}` that no wave wrote"
            )
        ]
        origins = [place for mark in fixed or counts for place in (*mark.trail[:1], mark.at)]
        if fault.stride:
            sites += case.at(fault.stride.at, "use", "steps by 64")
        if overrun:
            size = overrun.value.trail if overrun.value else ()
            sites = [*case.source(size, "the size"), *sites, *case.at(overrun.at, "use", "past the end")]
            origins = [*size, *origins, overrun.at]
        sites += [
            site
            for mark in case.marks(tags, "meeting")
            for site in case.at(mark.at, "use" if mark.detail == "*" else "evidence", "the two widths meet here")
        ]
        sites += [
            site
            for mark in case.marks(tags, "crossing")
            if not mark.detail.startswith(("up", "down", "ballot"))
            for site in case.at(mark.at, "use", "spans all 64 lanes")
        ]
        store = fault.difference.at if fault.difference else None
        sites += [*width_sites(case, tags), *case.at(store, "evidence" if origins else "edit", "stores another result")]
        widths = case.marks(tags, "width")
        message = fault.consequence
        if fixed and widths:
            message += f": {case.quote(fixed[0].at)} is made for 32 lanes, {case.quote(widths[0].at)} is 64"
        elif origins:
            message += f": {case.quote(counts[0].at if counts and not overrun else origins[-1])} only fits 32 lanes"
        cause = case.cause(*origins, *filter(None, [store]))
        yield observe(
            RULE,
            cause,
            message,
            sites,
            fault.launch.kernel,
            confidence="high" if fixed or overrun else "medium",
            witness=fault.witness,
        )
