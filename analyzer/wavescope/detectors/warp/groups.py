"""Kernels that work in 32-lane groups: right on wave64, unless a cross-lane step spans the whole wave."""

from collections.abc import Iterator

from wavescope.detectors.arch.tokens import call_arguments
from wavescope.detectors.warp.ballots import split_ballots, truncated_ballots
from wavescope.detectors.warp.observation import Case, Observation
from wavescope.detectors.warp.pairs import marks_of
from wavescope.knowledge.lanes import lanes
from wavescope.model import Confidence
from wavescope.program import Site
from wavescope.values.trace import CrossLane, Trace
from wavescope.values.value import NVIDIA_WIDTH, Mark, Value

_BALLOT_FIX = "Keep the result in 64 bits and take this group's half: `mask >> (threadIdx.x & 32)` on wave64."
_VOTE_FIX = "Vote within the group, with `cg::tiled_partition<32>`, or size the groups by `warpSize`."


def group_evidence(trace: Trace) -> Mark | None:
    """A 32-lane position that decides which work a thread does, in a kernel that has no hardware lanes."""
    if marks_of(trace.widths, "lane", "group", hardware=True):
        return None
    used = [mark for access in trace.accesses if access.stored for mark in (*access.guards, *access.marks)]
    used += [mark for stride in trace.strides for mark in stride.start.marks]
    used += [mark for step in trace.cross_lane for mark in (*step.guards, *step.source.marks, *step.value.marks)]
    found = marks_of(used, "lane", "leader", "group", hardware=False) or marks_of(trace.widths, "lane", hardware=False)
    return next(iter(found), None) or _rows_of_32(trace)


def _rows_of_32(trace: Trace) -> Mark | None:
    if trace.launch and (row := trace.launch.block[0]).constant == NVIDIA_WIDTH and not row.hardware:
        return Mark("lane", False, trace.launch.at, row.trail, implied=True)
    return None


def _has_work_per_group(trace: Trace) -> bool:
    """Without it, a vote only tells whether any thread at all has met a condition."""
    addresses = (mark for access in trace.accesses for mark in access.marks)
    starts = (mark for stride in trace.strides for mark in stride.start.marks)
    return bool(marks_of(trace.widths, "group") or marks_of((*addresses, *starts), "lane", "group"))


def judge_groups(case: Case) -> Iterator[Observation]:
    trace = case.trace
    if not case.is_wave64 or not trace.cross_lane or trace.splits_waves:
        return
    group = group_evidence(trace)
    explained = split_ballots(trace) | truncated_ballots(case).keys()
    for step in trace.cross_lane:
        evidence = next(iter(marks_of(step.source.marks, "lane", hardware=False)), group) or _reduced_over_32(
            step, trace
        )
        picks_own_lanes = step.mask is not None and step.mask.bits == 64 and step.mask.varies and not step.mask.ballot
        if not evidence or step.at in explained or picks_own_lanes or case.has_one_group(step.guards):
            continue
        if step.operation == "vote" and not _has_work_per_group(trace):
            continue
        if verdict := _crosses(step):
            consequence, confidence, fix = verdict
            sites = [
                *case.at(step.at, "edit", "spans all 64 lanes"),
                *_untaken_twins(case, step),
                *(site for call in step.calls for site in case.at(call, "use")),
                *case.at(evidence.at, "evidence", "works in groups of 32"),
                *case.source(evidence.trail[:1], "the group's width", "evidence"),
            ]
            message = f"`{step.name}` spans the whole wave while the kernel works in 32-lane groups, so {consequence}"
            cause = f"{case.owner(*step.calls[-1:] if step.width else (), step.at)} {step.operation}"
            yield case.observe("warp/cross-group", cause, message, sites, confidence=confidence, fix=fix)


def _untaken_twins(case: Case, step: CrossLane) -> Iterator[Site]:
    """The function's other broadcasts from a fixed lane, in branches that only this launch's shape rules out."""
    owner = next((site.owner for site in case.store.sites(step.at)), None)
    if not owner or step.operation != "index" or step.width:
        return
    taken = {site.start for each in case.trace.cross_lane for site in case.store.sites(each.at)[:1]}
    count = lanes().intrinsics[step.name].parameters.index("source") + 1
    for site in owner.find(step.name):
        given = call_arguments(site) or []
        is_broadcast = len(given) == count and given[-1].code.strip() == "0"
        if is_broadcast and site.start not in taken and case.program.is_live(site, case.target):
            yield Site(site.file, site.start, given[-1].end + 1, "edit", "likewise, for another block shape")


def _reduced_over_32(step: CrossLane, trace: Trace) -> Mark | None:
    """The broadcast of a value that was reduced over 32 lanes shows the groups by itself."""
    has_lanes = marks_of(trace.widths, "lane", "group", "completed", hardware=True)
    return None if has_lanes else next(iter(marks_of(step.value.marks, "span", "tile-span", hardware=False)), None)


def _is_uniform(value: Value) -> bool:
    """A broadcast of what all lanes of a wave hold already is a hint to the compiler."""
    return value.role == "uniform" or bool(value.block_axis and value.bits and not value.varies and not value.marks)


def _crosses(step: CrossLane) -> tuple[str, Confidence, str] | None:
    if step.operation == "index":
        source = step.source
        spans_wave = step.width is None or (step.width.hardware and step.width.constant is not None)
        if not spans_wave or source.varies or source.hardware or max(source.numbers, default=0) >= NVIDIA_WIDTH:
            return None
        if _is_uniform(step.value):
            return None
        is_sure = bool(source.numbers or source.marked("lane"))
        return "the second group reads the first group's lanes", "high" if is_sure else "medium", ""
    if step.operation == "reduce":
        return "both groups get one combined result", "high", _VOTE_FIX
    if step.steers_loop:  # the two groups then leave together, which only costs time
        return None
    if step.operation == "vote":
        return "each group's vote counts the other group's lanes", "medium", _VOTE_FIX
    if step.operation == "ballot":
        return "the mask holds both groups' lanes", "medium", _BALLOT_FIX
    return None
