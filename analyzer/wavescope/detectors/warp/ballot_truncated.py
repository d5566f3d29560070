"""Lane masks that are cut to 32 bits."""

from collections.abc import Iterator

from wavescope.detectors.emulation.blame import faults
from wavescope.detectors.emulation.case import Case, Observation, observe, with_lanes, witness
from wavescope.detectors.emulation.emulated_rules import emulated
from wavescope.interp.values import DATA, UNCERTAIN
from wavescope.knowledge.lanes import lanes
from wavescope.lanes.marks import NVIDIA_WIDTH, OWN_DATA, WIDTH, WRITTEN_WIDTH, Mark
from wavescope.lanes.records import Event, Run
from wavescope.lanes.trials import Trial
from wavescope.model import Witness
from wavescope.program import Site
from wavescope.syntax.ir import Syntax

RULE = "warp/ballot-truncated"


@emulated(RULE)
def ballot_truncated(case: Case) -> Iterator[Observation]:
    for run, event in case.events("ambiguous"):
        sites = [*case.at(event.at, "edit", "ambiguous for 64 bits"), *_ballots(case, event.tags)]
        message = "`__ffs` has no overload for a 64-bit lane mask, and casting the mask down would drop lanes 32-63"
        yield observe(
            RULE, f"ffs {case.cause(event.at)}", message, sites, run.root, impact="build-error", fix="Use `__ffsll`."
        )
    if not case.is_wave64:
        return
    shown = {fault.trial: fault.witness for rule in (RULE, "warp/cross-group") for fault in faults(case, rule)}
    for trial in case.evidence.trials:
        run = trial.run
        losses = [each for each in run.happened("narrowed") if _does_harm(case, trial, each)]
        for event in losses:
            yield _narrowed(case, run, event, shown.get(trial))
        for event in run.happened("mask-compared"):
            sites = [*case.at(event.at, "edit", "never true for a full wave"), *_ballots(case, event.tags)]
            message = "A 64-lane mask is compared with 32 ones, so a full wave never matches"
            if event.value and event.value.data == NVIDIA_WIDTH:
                message = "A count of the lanes in a 64-lane mask is compared with 32, which is only half a wave"
            yield observe(RULE, _cause(case, event), message, sites, run.root)
        for event in run.happened("shift"):
            is_guess = run.seen & WRITTEN_WIDTH and (trial.launch.is_open or run.forced_tags)
            if is_guess or (trial.reference and trial.reference.happened("shift")):
                continue
            sites = [*case.at(event.at, "edit", "a 32-bit shift"), *case.uses(event.calls)]
            message = f"{case.quote(event.at)} shifts 32 bits by a number that runs up to 63, which is undefined"
            seen = witness(
                run.launch,
                event.thread,
                f"shifts by {event.facts}",
                "a shift within 32 bits",
                f"a shift by {event.facts}",
            )
            cause = _cause(case, losses[0]) if losses else case.cause(event.at)
            yield observe(
                RULE,
                cause,
                message,
                sites,
                run.root,
                fix="Shift `1ull`, and keep the result in 64 bits.",
                witness=None if losses else seen,
            )


def _does_harm(case: Case, trial: Trial, event: Event) -> bool:
    run, tag, ballots = trial.run, event.facts, case.marks(event.tags, "ballot")
    if set(ballots) & set(case.marks(run.halved, "ballot")):
        return False
    is_of_both_halves = any(each.at is ballot.at for each in case.marks(event.tags, "crossing") for ballot in ballots)
    if not is_of_both_halves and not (event.tags & WIDTH and event.thread is not None):
        return False
    if any(tag & each.tags for each in trial.differences if each.kind != "per-wave"):
        return True
    if tag & run.as_masks and not any(tag & tags for tags in run.mask_readers.values()):
        return False  # it only goes back into intrinsics, whose mask error covers it
    if (
        not trial.is_compared
        or not tag & run.used
        or tag & run.escaped
        or any(("unexercised", each.at) in run.events for each in ballots)
    ):
        return True
    if tag & run.used_above and event.tags & UNCERTAIN and (run.was_cut or run.forced_tags):
        return True
    # Equal results acquit nothing if other data could have made the halves differ.
    return bool(event.tags & DATA and (run.used & WIDTH or (tag & run.used_above and event.tags & OWN_DATA)))


def _ballots(case: Case, tags: int) -> list[Site]:
    return [
        site
        for mark in case.marks(tags, "ballot")
        for site in case.at(mark.at, "evidence", "one bit for each of 64 lanes")
    ]


def _cause(case: Case, event: Event) -> str:
    return case.cause(*(mark.at for mark in case.marks(event.tags, "ballot")), event.at)


def _narrowed(case: Case, run: Run, event: Event, seen: Witness | None) -> Observation:
    wider = lanes().bit_functions.get(event.detail)
    sites = case.at(event.at, "edit", "reads 32 bits" if wider else "keeps 32 bits")
    readers: list[Syntax] = [at for at, tags in run.mask_readers.items() if tags & event.facts]
    sites += [site for at in readers for site in case.at(at, "edit", "works on 32 bits")]
    ballots: list[Mark] = case.marks(event.tags, "ballot")
    sites += [
        *(
            site
            for mark in ballots
            for site in case.at(
                mark.at,
                "use"
                if mark.at.source is event.at.source and not wider and case.cause(mark.at) == case.cause(event.at)
                else "evidence",
                "one bit for each of 64 lanes",
            )
        )
    ]
    message = "A 64-lane mask is cut to 32 bits, so lanes 32-63 are dropped"
    if wider:
        message = f"`{event.detail}` reads 32 bits of a 64-lane mask, so lanes 32-63 are not counted"
    seen = seen or witness(
        run.launch,
        event.thread,
        "keeps the first group's bits of the mask",
        "its own group's bits",
        "the bits of lanes 0-31",
    )
    if seen and seen.thread is not None and seen.thread % case.target.wave_size >= NVIDIA_WIDTH:
        seen = with_lanes(seen, 0, NVIDIA_WIDTH - 1)
    return observe(RULE, _cause(case, event), message, sites, run.root, witness=seen)
