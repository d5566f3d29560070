"""Launches that are shaped for 32 lanes while the kernel follows the hardware, and the reverse."""

from collections.abc import Iterator

from wavescope.detectors.warp.mixing import is_host_only, report_meeting
from wavescope.detectors.warp.observation import Case, Observation
from wavescope.detectors.warp.pairs import Meeting, marks_of
from wavescope.values.arithmetic import is_bounded
from wavescope.values.indices import AXES
from wavescope.values.places import Place
from wavescope.values.trace import Access, Launch, Trace
from wavescope.values.value import NVIDIA_WIDTH, Mark, Value, width_mark

MAX_BLOCK_THREADS = 1024

_NEARBY_LINES = 10  # between two definitions of one width


def judge_launch_shape(case: Case) -> Iterator[Observation]:
    trace, launch = case.trace, case.trace.launch
    if not launch or not case.is_wave64:
        return
    found = [*_grid(trace, launch), *_partial_wave(trace, launch), *_shared_size(trace, launch)]
    found += _shared_slots(trace, launch)
    for meeting in found or _host_width(case, launch):
        yield report_meeting(case, meeting._replace(at=launch.at), "warp/launch-mismatch")
    bound = trace.launch_bound
    if not bound or not bound.constant or bound.hardware or not _follows_hardware(launch):
        return
    if bound.constant < (threads := launch.threads or 0) <= MAX_BLOCK_THREADS:
        sites = [*case.at(launch.at, "edit", f"{threads} threads"), *case.source(bound.trail, "the launch bound")]
        message = f"With 64-lane waves the block has {threads} threads, over the launch bound of {bound.constant}"
        yield case.observe("warp/block-too-large", case.cause(launch.at), message, sites)


def judge_block_size(case: Case) -> Iterator[Observation]:
    for launch in case.trace.launches if case.is_wave64 else ():
        threads = launch.threads or 0
        if _follows_hardware(launch) and threads // 2 <= MAX_BLOCK_THREADS < threads:
            sites = case.at(launch.at, "edit", f"{threads} threads")
            for axis in launch.block:
                sites += case.source(axis.trail, "", "evidence") if axis.constant != 1 else []
                sites += [
                    site for mark in axis.marked("times") for site in case.at(mark.at, "edit", "doubles on wave64")
                ]
            waves = threads // case.target.wave_size
            message = f"A block of {waves} waves has {threads} threads here, and the limit is {MAX_BLOCK_THREADS}"
            observation = case.observe("warp/block-too-large", case.cause(launch.at), message, sites)
            observation.kernel = launch.kernel.id
            yield observation


def _follows_hardware(launch: Launch) -> bool:
    return any(axis.hardware for axis in launch.block)


def _grid(trace: Trace, launch: Launch) -> Iterator[Meeting]:
    """A kernel that gives each wave, or each block, a fixed share needs a grid that was counted with the same width."""
    loops_over_items = any(
        marks_of(stride.step.marks, "count", "per", hardware=True) and not stride.start.pure for stride in trace.strides
    )
    grids = {
        axis: grid
        for axis, grid in zip(AXES, launch.grid, strict=True)
        if axis not in trace.grid_axes_read and not grid.hardware and not any(mark.hardware for mark in grid.marks)
    }
    for axis, tile in trace.tiles_per_block:
        for fixed in grids[axis].marked("per") if axis in grids else ():
            yield Meeting(fixed, tile, launch.at, "each block covers 64 elements and the grid runs past the end")
    for axis, wave, factor in trace.items_per_wave:
        if axis in grids and not loops_over_items and not _follows_hardware(launch):
            for fixed in _counts_warps(grids[axis], launch, factor):
                yield Meeting(
                    fixed, wave, launch.at, "the launch has half as many waves as it expects, so items are left out"
                )


def _counts_warps(grid: Value, launch: Launch, items_per_block: Value | None) -> list[Mark]:
    block = launch.block[0]
    if items_per_block and not items_per_block.hardware and not items_per_block.marked("count"):
        is_tiled = items_per_block.constant is not None and launch.threads is not None
        if is_tiled and (items_per_block.constant or 0) * NVIDIA_WIDTH != launch.threads:
            return []
    if block.constant != NVIDIA_WIDTH and (marks := grid.marked("per", "count", "times")):
        return marks
    if grid.constant and block.unit and block.constant is None and not block.marked("per"):
        return [block.unit]  # one block, with a warp for each item
    divisor = grid.divisor
    if divisor is None:
        return []
    if block.unit and block.factor and (block.factor is divisor or block.factor.marks == divisor.marks != ()):
        return [block.unit]
    if divisor.constant and divisor.constant * NVIDIA_WIDTH == launch.threads:
        return [
            block.unit
            or Mark("count", False, launch.at, block.trail if block.constant == NVIDIA_WIDTH else (), implied=True)
        ]
    return []


def _partial_wave(trace: Trace, launch: Launch) -> Iterator[Meeting]:
    """A block that ends in the middle of a wave, under code that takes every wave for full."""
    threads, block = launch.threads, launch.block[0]
    if not threads or threads % (2 * NVIDIA_WIDTH) != NVIDIA_WIDTH or _follows_hardware(launch):
        return
    fixed = block.unit or Mark("lane", False, launch.at, block.trail, implied=True)
    for span in marks_of(trace.widths, "span", hardware=True)[:1]:
        yield Meeting(
            fixed,
            span,
            launch.at,
            f"a block of {threads} threads leaves half a wave empty, and the reduction reads it",
            "medium",
        )
    for stride in trace.strides:
        if stride.step.hardware and stride.start.lane_scale and stride.step.constant == 2 * NVIDIA_WIDTH:
            step = width_mark("times", stride.step, stride.at)
            yield Meeting(
                fixed,
                step,
                launch.at,
                f"a block of {threads} threads leaves half a wave empty, so elements are skipped",
            )
    for count in marks_of(trace.widths, "count", hardware=True)[:1] if threads == NVIDIA_WIDTH else ():
        yield Meeting(fixed, count, launch.at, "a block of 32 threads holds no whole wave", "medium")


def _shared_size(trace: Trace, launch: Launch) -> Iterator[Meeting]:
    """Dynamic shared memory with 32 slots for each wave. Too few waves only waste some."""
    size = launch.shared_bytes
    fixed = [mark for mark in size.marked("times") if all(mark not in axis.marks for axis in launch.block)]
    if not fixed or any(mark.hardware for mark in size.marks) or size.marked("per", "count"):
        return
    is_per_thread = (
        size.constant and launch.threads and not _follows_hardware(launch) and size.constant >= 4 * launch.threads
    )
    for access in trace.accesses if not is_per_thread else ():
        if _writes_dynamic_memory(access) and not is_bounded(access.guards):
            for lane in marks_of(access.marks, "lane", hardware=True)[:1]:
                yield Meeting(fixed[0], lane, launch.at, "lanes 32-63 write past the end of shared memory", "medium")


def _shared_slots(trace: Trace, launch: Launch) -> Iterator[Meeting]:
    """Dynamic shared memory with a slot for each wave, where each 32-lane group wants one."""
    counts = launch.shared_bytes.marked("per", "count")
    for access in trace.accesses if counts and all(mark.hardware for mark in counts) else ():
        if _writes_dynamic_memory(access) and access.subscript.pure:
            for group in marks_of(access.subscript.marks, "group", hardware=False):
                yield Meeting(group, counts[0], launch.at, "there are more groups than slots in shared memory")


def _writes_dynamic_memory(access: Access) -> bool:
    array = access.pointer.array if access.pointer else None
    return bool(access.stored and array and array.shared and array.dimensions and not array.dimensions[0].numbers)


def _host_width(case: Case, launch: Launch) -> Iterator[Meeting]:
    """Any size that the host takes from an `#if` whose other branch gives the kernel its 64."""
    for value in (*launch.block, *launch.grid, *launch.template_arguments, *launch.arguments):
        direct = [width_mark("times", value, launch.at)] if value.constant == NVIDIA_WIDTH else []
        for fixed in [*direct, *marks_of(value.marks, "times", "per", hardware=False)]:
            twins = [
                place
                for place in case.trace.hardware_literals
                if is_host_only(case, fixed) and _same_group(case, fixed, place)
            ]
            is_argument = any(value is each for each in launch.template_arguments)
            if twins:
                yield Meeting(
                    fixed,
                    Mark("times", True, twins[0]),
                    launch.at,
                    "the launch does not fit the kernel",
                    "medium" if is_argument else "high",
                )


def _same_group(case: Case, mark: Mark, literal: Place) -> bool:
    first, second = case.store.sites(mark.trail[0])[0], case.store.sites(literal)[0]
    return first.file is second.file and abs(first.line - second.line) <= _NEARBY_LINES
