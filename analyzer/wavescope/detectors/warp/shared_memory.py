"""Where the two widths meet in shared memory: slots for each warp, and reduction trees."""

from collections.abc import Iterator

from wavescope.detectors.warp.pairs import Meeting, across, marks_of
from wavescope.values.arithmetic import is_bounded
from wavescope.values.objects import Array
from wavescope.values.places import Place
from wavescope.values.trace import Access, Trace
from wavescope.values.value import NVIDIA_WIDTH, Value, width_mark


def shared_meetings(trace: Trace) -> Iterator[Meeting]:
    for array in trace.shared_arrays.values():
        accesses = [each for each in trace.accesses if each.pointer and each.pointer.array is array]
        yield from _shared_array(array, accesses)
        yield from _shared_tree(trace, accesses)
        yield from _gap_below_tree(trace, accesses)


def _shared_array(array: Array, accesses: list[Access]) -> Iterator[Meeting]:
    slots = [
        mark for each in accesses if each.stored and each.subscript.pure for mark in each.subscript.marked("group")
    ]
    is_cleared = any(each.stored and not marks_of(each.marks, "group") for each in accesses)  # spare slots do no harm
    for access in accesses:
        assert access.pointer
        index, number = access.subscript, access.pointer.dimension
        size = array.dimensions[number] if number < len(array.dimensions) else Value()
        if index.pure and not size.hardware and size.constant in (NVIDIA_WIDTH, NVIDIA_WIDTH + 1) and size.trail:
            for lane in marks_of(index.marks, "lane", hardware=True) if not is_bounded(access.guards) else ():
                yield Meeting(
                    width_mark("times", size, array.at),
                    lane,
                    access.at,
                    f"lanes 32-63 index past the end of `{array.name}`",
                )
        if index.pure and size.hardware:
            for count in marks_of(size.marks, "count", "per", hardware=True):
                groups = marks_of(index.marks, "group", hardware=False)
                yield from (
                    Meeting(group, count, access.at, f"there are more groups than slots in `{array.name}`")
                    for group in groups
                )
        if slots and not access.stored and number == 0:
            counts = marks_of((*index.marks, *access.guards), "count", "per", "guessed-count")
            counts = [count for count in counts if count.hardware or not is_cleared]
            if index.choices or index.pure or index.role == "thread" or counts:
                yield from across(
                    slots[:1], counts, access.at, f"slots of `{array.name}` are read that no wave wrote, or missed"
                )
            if index.pure:
                yield from across(
                    slots[:1], index.marked("group"), access.at, f"a group reads another's slot of `{array.name}`"
                )


def _shared_tree(trace: Trace, accesses: list[Access]) -> Iterator[Meeting]:
    """The last wave's part of a reduction in shared memory: `if (tid < width) { s[tid] += s[tid + 32]; ... }`."""
    steps = [
        (offset, access.at, first)
        for access in accesses
        for first in marks_of(access.guards, "first")[:1]
        for offset in _offsets(trace, access)
    ]
    if not steps:
        return
    offset, at, first = max(steps, key=lambda step: max(step[0].numbers))
    offsets = {number for step in steps for number in step[0].numbers}
    if not {16, 8} <= offsets or first.hardware == offset.hardware:
        return
    if first.hardware and max(offsets) <= NVIDIA_WIDTH:
        yield Meeting(
            width_mark("span", offset, at), first, at, "the step between the two halves of the wave is missing"
        )
    elif offset.hardware and first.trail:
        yield Meeting(first, width_mark("span", offset, at), at, "32 lanes take steps that are meant for 64")


def _offsets(trace: Trace, access: Access) -> Iterator[Value]:
    """The `offset` of a load from `s[thread + offset]`."""
    for each in trace.combinations if access.subscript.role == "thread" and not access.stored else ():
        if each.at.code is access.at.code and access.at.start < each.at.start < access.at.end and each.right.numbers:
            yield each.right


def _gap_below_tree(trace: Trace, accesses: list[Access]) -> Iterator[Meeting]:
    """A halving loop that stops at the hardware's width, above a tail that starts where it stopped on NVIDIA."""
    if not trace.tree_floors or not any(each.stored and each.subscript.role == "thread" for each in accesses):
        return
    steps: list[tuple[Value, Place]] = [(offset, each.at) for each in accesses for offset in _offsets(trace, each)]
    steps += [(each.source, each.at) for each in trace.cross_lane if each.operation in ("down", "xor")]
    left_out, floor = trace.tree_floors[0]
    tail = [(offset, at) for offset, at in steps if 0 < max(offset.numbers, default=0) <= left_out]
    numbers = {number for offset, _ in tail for number in offset.numbers}
    threads = trace.launch.threads if trace.launch else None
    if {16, 8, left_out // 2} <= numbers and left_out not in numbers and (not threads or threads > left_out):
        offset, at = max(tail, key=lambda step: max(step[0].numbers))
        if not offset.hardware:
            yield Meeting(width_mark("span", offset, at), floor, at, f"the step by {left_out} is missing from the sum")
