"""Finds the places where a fixed 32 and the hardware's width meet. Either one alone is right."""

from collections.abc import Iterator

from wavescope.detectors.warp.pairs import Meeting, across, marks_of
from wavescope.detectors.warp.shared_memory import shared_meetings
from wavescope.values.arithmetic import POSITIONS, is_bounded
from wavescope.values.trace import Access, Combination, Stride, Trace
from wavescope.values.value import NVIDIA_WIDTH, Value, width_mark

_WAVE_SIZE = 64


def meetings(trace: Trace) -> Iterator[Meeting]:
    for stride in trace.strides:
        yield from _stride(stride, trace)
    is_split_twice = len({mark.hardware for mark in marks_of(trace.widths, "lane")}) > 1
    for access in () if trace.splits_waves else trace.accesses:
        yield from _store(access, access.stored) if access.stored else ()
        yield from _address(access, is_split_twice) if len(access.marks) > 1 else ()
    for combination in trace.combinations:
        yield from _combination(combination, trace)
    yield from shared_meetings(trace)
    for span, storage, at in trace.warp_objects:
        yield from across([span], storage.marked("group"), at, "two groups share one collective")
    yield from _shuffles(trace)


def _stride(stride: Stride, trace: Trace) -> Iterator[Meeting]:
    start, step = stride.start, stride.step
    for lane in start.marked("lane")[:1] if start.lane_scale and step.trail else ():
        width = step.unit or width_mark("times", step, stride.at)
        if step.hardware and not lane.hardware and step.constant == _WAVE_SIZE * start.lane_scale:
            yield Meeting(lane, width, stride.at, "32 lanes step by 64, so half of the elements are skipped")
        elif (
            lane.hardware
            and not step.hardware
            and step.constant == NVIDIA_WIDTH * start.lane_scale
            and stride.accumulates
        ):
            yield Meeting(
                width._replace(at=stride.at), lane, stride.at, "64 lanes step by 32, so elements are processed twice"
            )
    if start.marked("group") and not start.lane_scale:
        counts = step.marked("count")
        if start.pure and step.constant and not counts:
            counts = [*step.marked("per"), *trace.guessed_count(step)]
        yield from across(start.marked("group"), counts, stride.at, "the groups step over some items or share them")


def _address(access: Access, is_split_twice: bool) -> Iterator[Meeting]:
    groups, lanes = marks_of(access.marks, "group"), marks_of(access.marks, "lane")
    for meeting in across(groups, lanes, access.at, "a thread's group and its lane disagree on the width"):
        if not is_split_twice and not meeting.fixed.implied and not meeting.hardware.implied:
            yield meeting._replace(at=meeting.fixed.at)
    for rounds in marks_of(access.marks, "rounds") if lanes and not is_bounded(access.guards) else ():
        for unit in marks_of(access.marks, "times", hardware=True)[:1]:
            yield Meeting(rounds, unit, access.at, "the rounds cover twice the elements that there are")


def _store(access: Access, stored: Value) -> Iterator[Meeting]:
    leaders, groups = marks_of(access.guards, "leader"), marks_of(access.marks, "group")
    lanes = marks_of(access.marks, "lane")
    if not lanes:
        yield from across(leaders, groups, access.at, "the lane that writes and the slot that it writes disagree")
    spans = stored.marked("span", "tile-span", "completed")
    if whole := [mark for mark in spans if mark.hardware]:
        owners = [mark for mark in leaders + groups + lanes if not mark.hardware]
        if not marks_of(leaders + groups, "leader", "group", hardware=True):
            yield from (
                Meeting(mark, whole[0], access.at, "two 32-lane groups are reduced together") for mark in owners
            )
        return
    if marks_of((*access.marks, *access.guards), *POSITIONS, "leader", hardware=False):
        return
    for span in spans:
        # A stated width of 32 is meant; it only goes wrong when one lane speaks for the whole wave.
        owners = leaders if span.kind == "tile-span" else leaders + lanes + groups
        if owners and not (span.kind == "tile-span" and marks_of(access.guards, "bound")):
            yield Meeting(span, owners[0], access.at, "lanes 32-63 are left out of the result")


def _combination(combination: Combination, trace: Trace) -> Iterator[Meeting]:
    operator, left, right, at, guards = combination
    if operator == "==" and left.pure and right.constant == NVIDIA_WIDTH - 1 and not right.hardware:
        scans = any(step.operation == "up" for step in trace.cross_lane) or trace.warp_objects
        for lane in marks_of(left.marks, "lane", hardware=True) if scans and not trace.splits_waves else ():
            yield Meeting(width_mark("lane", right, at), lane, at, "lane 31 is not the last of a 64-lane wave")
    if operator == "==" and left.pure and right.constant and not right.hardware and not right.marks:
        yield from _missing_wave(combination, right.constant, trace)
    if operator == "-" and left.role == "thread" and right.unit:
        yield from across(right.marked("group"), [right.unit], at, "lane numbers come out wrong")
    if operator in ("+", "-"):
        for position, rest in ((left, right), (right, left)):
            if position.pure and rest.unit and not is_bounded(guards):
                yield from across(position.marked("lane"), [rest.unit], at, "neighbouring rows overlap or leave gaps")
            if position.pure and rest.block_axis:
                yield from across(position.marked("group"), rest.marked("count"), at, "some items get no group, or two")
        if left.lane_scale != right.lane_scale and not trace.splits_waves:
            position, rest = (left, right) if left.lane_scale else (right, left)
            if position.pure and rest.unit:
                yield from across(rest.marked("group"), [rest.unit], at, "neighbouring rows overlap or leave gaps")
    elif left.pure or right.pure:
        yield from across(
            left.marked("lane", "group"), right.marked("count"), at, "the number of waves in the block is wrong"
        )


def _missing_wave(test: Combination, number: int, trace: Trace) -> Iterator[Meeting]:
    """Work for a warp that the block only has on NVIDIA."""
    launch = trace.launch
    if not launch or not launch.threads or any(axis.hardware for axis in launch.block):
        return
    if number * NVIDIA_WIDTH < launch.threads <= number * _WAVE_SIZE:
        for wave in marks_of(test.left.marks, "group", hardware=True):
            consequence = f"a block of {launch.threads} threads has no wave {number}, so its work is left undone"
            yield Meeting(width_mark("count", test.right, test.at), wave, test.at, consequence, "medium")


def _shuffles(trace: Trace) -> Iterator[Meeting]:
    """In a kernel whose lanes are all the hardware's, a cross-lane step that stops at 32 needs no other evidence."""
    own = marks_of(trace.widths, "lane", "group", hardware=True)
    own += [
        width_mark("lane", stride.step, stride.at)
        for stride in trace.strides
        if stride.start.role == "thread" and stride.step.hardware and stride.step.constant == _WAVE_SIZE
    ]
    has_groups = trace.splits_waves or marks_of(trace.widths, "lane", "group", hardware=False)
    is_completed = marks_of(trace.widths, "completed", hardware=True)
    for span in marks_of(trace.widths, "span", hardware=False) if own and not has_groups and not is_completed else ():
        yield Meeting(span, own[0], span.at, "lanes 32-63 are left out of the result", "medium")
    for step in trace.cross_lane:
        source, width = step.source, step.width
        is_tile = width is not None and width.constant == NVIDIA_WIDTH and not width.hardware
        if width and is_tile and source.hardware and NVIDIA_WIDTH in source.numbers and step.operation != "index":
            tile = width_mark("tile-span", width, step.at)._replace(calls=step.calls)
            yield Meeting(
                tile, width_mark("span", source, step.at), step.at, "an offset of 32 falls outside the 32-lane tile"
            )
        spans_wave = width is None or width.hardware
        reads_last = (
            step.operation == "index" and not source.hardware and max(source.numbers, default=0) == NVIDIA_WIDTH - 1
        )
        if reads_last and spans_wave and own and not has_groups and step.value.role != "from-shared":
            last = width_mark("span", source, step.at)._replace(calls=step.calls)
            yield Meeting(last, own[0], step.at, "lane 31 is not the last of a 64-lane wave")
