"""Kernels that work in 32-lane groups: right on wave64, unless a cross-lane step spans the whole wave."""

from collections.abc import Iterator

from wavescope.detectors.emulation.blame import faults, fixed_sites, has_groups
from wavescope.detectors.emulation.case import Case, Observation, observe, with_lanes, witness
from wavescope.detectors.emulation.emulated_rules import emulated
from wavescope.interp.values import DATA
from wavescope.lanes.marks import POSITIONS, THREAD, WIDTH, Mark
from wavescope.lanes.records import Run
from wavescope.model import Confidence, Witness

RULE = "warp/cross-group"

_BALLOT_FIX = "Keep the result in 64 bits and take this group's half: `mask >> (__lane_id() & 32)` on AMD."
_VOTE_FIX = "Vote within the group, with `cg::tiled_partition<32>`, or size the groups by `warpSize`."
_OTHER_GROUP = "the second group reads the first group's lanes", ""
_BOTH_MASKS = "the mask holds both groups' lanes", _BALLOT_FIX
_CONSEQUENCES = {
    "index": _OTHER_GROUP,
    "first": _OTHER_GROUP,
    "ballot": _BOTH_MASKS,
    "match": _BOTH_MASKS,
    "lanes": _BOTH_MASKS,
    "reduce": ("both groups get one combined result", _VOTE_FIX),
    "vote": ("each group's vote counts the other group's lanes", _VOTE_FIX),
}
_NEIGHBOURS = "the lanes at a group's edge read the other group", ""


@emulated(RULE)
def cross_group(case: Case) -> Iterator[Observation]:
    for fault in faults(case, RULE):
        run, launch = fault.trial.run, fault.launch
        is_shown = not launch.is_open or has_groups(case, launch, fault.tags)
        if is_shown or _is_reduced_over_32(case, fault.tags):
            for step in _culprits(case, run, fault.tags):
                yield _observation(case, run, step, fault.tags, "high" if is_shown else "medium", fault.witness)
        elif fault.difference and (steps := _culprits(case, run, fault.tags)):
            reason = f"{case.quote(steps[0].at)} goes wrong if the block, whose size is not known, has over 32 threads"
            case.undecided(launch.kernel, steps[0].at, reason)
    yield from _unconfirmed_broadcasts(case)
    yield from _unconfirmed_reductions(case)
    yield from _unexercised(case)


def _is_reduced_over_32(case: Case, tags: int) -> bool:
    """With no stride of 32 over all threads, which would speak for a block of one warp."""
    return bool(case.marks(tags, "span")) and not case.marks(tags, "times")


def _culprits(case: Case, run: Run, tags: int) -> list[Mark]:
    """A reduction reads past its group's edge without harm, so it is blamed only if nothing else is."""
    crossings = case.marks(tags, "crossing")
    narrowed = {mark.at for event in run.happened("narrowed") for mark in case.marks(event.tags, "ballot")}
    halved = {mark.at for mark in case.marks(run.halved, "ballot")}
    likely = [each for each in crossings if each.detail.split()[0] in _CONSEQUENCES]
    return (
        [each for each in likely if each.at not in narrowed | halved]
        if likely or (run.root and run.root.kind != "kernel")
        else crossings
    )


def _unconfirmed_broadcasts(case: Case) -> Iterator[Observation]:
    """The other group's value goes where no comparison follows it: into unknown code, or out of a helper."""
    for trial in case.evidence.trials:
        run, launch = trial.run, trial.launch
        for event in run.happened("broadcast"):
            tag = event.facts[0]
            is_followed = (
                trial.is_compared
                and not run.was_cut
                and not run.forced_tags
                and tag & run.used
                and not tag & run.escaped
            )
            is_dead = (
                run.is_finished
                and launch.kernel.kind == "kernel"
                and not tag & (run.used_above | run.escaped | run.steering)
            )
            tags = event.tags | run.used | run.escaped if launch.kernel.kind == "kernel" else run.seen
            if (
                not is_followed
                and not is_dead
                and not event.tags & WIDTH
                and not trial.fault
                and (not launch.is_open or has_groups(case, launch, tags) or _is_reduced_over_32(case, event.tags))
            ):
                yield _observation(case, run, case.marks(tag, "crossing")[0], tags, "medium", None)


def _unconfirmed_reductions(case: Case) -> Iterator[Observation]:
    """`__reduce_add_sync` and its kin, where made-up data and stand-ins have kept the result from showing."""
    for trial in case.evidence.trials:
        run, launch = trial.run, trial.launch
        is_doubtful = not trial.is_compared or run.was_cut or run.forced_tags or launch.kernel.kind != "kernel"
        if (
            is_doubtful
            and not trial.fault
            and not run.seen & WIDTH
            and (not launch.is_open or has_groups(case, launch, run.seen))
        ):
            for step in case.marks(run.seen, "crossing"):
                if step.detail.startswith("reduce") and (
                    launch.kernel.kind != "kernel" or step in case.marks(run.used_above | run.escaped, "crossing")
                ):
                    yield _observation(case, run, step, run.seen, "medium", None)


def _unexercised(case: Case) -> Iterator[Observation]:
    """No run brought a second group to the step, though nothing in the code keeps it away."""
    trials = case.evidence.trials
    exercised = {(trial.run.root, at) for trial in trials for at in trial.run.exercised}
    for run, launch in ((each.run, each.launch) for each in trials if not each.run.seen & WIDTH):
        for event in run.happened("unexercised"):
            if (run.root, event.at) in exercised or not event.detail.startswith(("index", "reduce")):
                continue
            if event.tags & (DATA | THREAD) and has_groups(case, launch, event.tags):
                yield _observation(
                    case, run, Mark("crossing", event.at, (), event.calls, event.detail), event.tags, "medium", None
                )


def _observation(
    case: Case, run: Run, step: Mark, tags: int, confidence: Confidence, seen: Witness | None
) -> Observation:
    operation, name = step.detail.split()
    consequence, fix = _CONSEQUENCES.get(operation, _NEIGHBOURS)
    groups = case.marks(tags, *POSITIONS)[:1] or case.marks(tags, "span")[:1]
    sites = [*case.at(step.at, "edit", "spans all 64 lanes"), *case.uses(step.calls)]
    sites += [site.as_role("evidence", "works in groups of 32") for site in fixed_sites(case, groups)[:1]]
    if event := run.events.get(("broadcast", step.at)):
        lane = event.facts[1]
        seen = witness(
            run.launch,
            event.thread,
            f"reads lane {lane} of the other group",
            f"lane {lane} of its own group",
            f"lane {lane} of the other group",
        )
        seen = seen and with_lanes(seen, lane, lane)
    message = f"`{name}` spans the whole wave while the kernel works in 32-lane groups, so {consequence}"
    cause = f"{case.owner(step.at)} {operation}"
    return observe(RULE, cause, message, sites, run.root, confidence=confidence, fix=fix, witness=seen)
