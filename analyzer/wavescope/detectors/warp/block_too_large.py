"""A block of waves that doubles past the limit, or past the kernel's launch bound."""

from collections.abc import Iterator

from wavescope.detectors.emulation.blame import width_sites
from wavescope.detectors.emulation.case import Case, Observation, observe, witness
from wavescope.detectors.emulation.emulated_rules import emulated
from wavescope.interp.values import OPAQUE, UNCERTAIN
from wavescope.lanes.launches import MAX_BLOCK_THREADS, launch_for, tags_of, threads_by_choice
from wavescope.lanes.marks import WIDTH
from wavescope.lanes.records import HostLaunch, Run

RULE = "warp/block-too-large"


@emulated(RULE)
def block_too_large(case: Case) -> Iterator[Observation]:
    bounds = {launch: each.bound for each in case.evidence.outlines for launch in each.launches}
    for survey in case.evidence.surveys if case.is_wave64 else ():
        for launch in survey.launches:
            tags, bound = tags_of(launch.block), bounds.get(launch)
            if not tags & WIDTH or not survey.reference or tags & OPAQUE:
                continue
            is_bounded = bound is not None and bound.constant and not bound.tags & WIDTH
            limit = min(bound.data, MAX_BLOCK_THREADS) if bound and is_bounded else MAX_BLOCK_THREADS
            if (choice := _fits_only_with_32(launch, survey.reference, limit, bool(tags & UNCERTAIN))) is None:
                continue
            shown = launch_for(launch, choice)
            sites = [*case.at(launch.at, "edit", f"{shown.threads} threads"), *width_sites(case, tags)]
            sites += [
                site for mark in case.marks(tags, "times") for site in case.at(mark.at, "edit", "doubles on wave64")
            ]
            message = f"With 64-lane waves the block has {shown.threads} threads, and the limit is {limit}"
            if bound and limit < MAX_BLOCK_THREADS:
                sites += case.source(bound.trail, "the launch bound")
                message = f"With 64-lane waves the block has {shown.threads} threads, over the launch bound of {limit}"
            seen = witness(shown, None, "the launch is refused", "a block that fits", f"{shown.threads} threads")
            yield observe(
                RULE,
                case.cause(launch.at),
                message,
                sites,
                launch.kernel,
                confidence="medium" if tags & UNCERTAIN else "high",
                witness=seen,
            )


def _fits_only_with_32(launch: HostLaunch, reference: Run, limit: int, rests_on_sizes: bool) -> int | None:
    """A block that grows with a size counts only if it is capped to fit with 32 lanes."""
    threads = threads_by_choice(launch.block)
    for other in reference.launches:
        if other.at is launch.at and other.calls == launch.calls:
            before, both = threads_by_choice(other.block), launch.threads & other.threads
            grown = both & (before <= limit) & (threads > limit)
            if grown.any() and not (rests_on_sizes and (before[both] > limit).any()):
                return int(grown.argmax())
    return None
