"""Launches and arrays that ask for more than a target has. These are `arch` rules that need the values."""

from collections.abc import Iterator

from wavescope.detectors.warp.observation import Case, Observation
from wavescope.model import Confidence
from wavescope.values.places import Place
from wavescope.values.value import NVIDIA_WIDTH, Value

_LIMIT_QUERIES = frozenset(
    {
        "sharedMemPerBlockOptin",
        "sharedMemPerBlock",
        "cudaDevAttrMaxSharedMemoryPerBlockOptin",
        "cudaDevAttrMaxSharedMemoryPerBlock",
    }
)
_MAX_THREADS_PER_AXIS = 2**32 - 1


def judge_shared_memory(case: Case) -> Iterator[Observation]:
    trace, limit = case.trace, case.target.shared_memory_bytes
    for size, place, conditional in [
        *trace.shared_requests,
        *((each.shared_bytes, each.at, each.conditional) for each in trace.launches),
    ]:
        if size.constant and limit < size.constant < 2**31:
            yield _too_much(case, size, size.constant, place, conditional)
    arrays = [array for array in trace.shared_arrays.values() if array.size]
    static = sum(array.size for array in arrays)
    if static > limit:
        largest = sorted(arrays, key=lambda array: -array.size)
        sites = [site for array in largest for site in case.at(array.at, "edit", _kib(array.size))]
        message = f"The kernel declares {_kib(static)} of shared memory, more than a block can have"
        yield case.observe("arch/shared-memory-limit", case.cause(largest[0].at), message, sites, impact="build-error")
    elif trace.launch and 0 < (dynamic := trace.launch.shared_bytes.constant or 0) <= limit < static + dynamic:
        yield _too_much(case, trace.launch.shared_bytes, static + dynamic, trace.launch.at, trace.launch.conditional)


def _too_much(case: Case, size: Value, total: int, place: Place, conditional: bool) -> Observation:
    sites = [*case.at(place, "edit", _kib(total)), *case.source(size.trail, "the size comes from here", "evidence")]
    asks_device = any(site.owner and not _LIMIT_QUERIES.isdisjoint(site.owner.names) for site in sites)
    confidence: Confidence = "low" if asks_device and conditional else "medium" if conditional else "high"
    owner = sites[0].owner
    message = f"Asks for {_kib(total)} of shared memory, more than a block can have"
    return case.observe(
        "arch/shared-memory-limit", f"{owner.id if owner else ''} {total}", message, sites, confidence=confidence
    )


def _kib(size: int) -> str:
    return f"{size / 1024:.1f} KiB".replace(".0 ", " ")


def judge_launch_sizes(case: Case) -> Iterator[Observation]:
    for launch in case.trace.launches:
        found = []
        blocks, threads = launch.grid[0], launch.block[0].constant
        if blocks.constant and threads and blocks.constant * threads > _MAX_THREADS_PER_AXIS:
            message = (
                f"{blocks.constant:,} blocks of {threads} threads are 2^32 threads or more, which HIP refuses to launch"
            )
            sites = [*case.at(launch.at, "edit"), *case.source(blocks.trail, "the number of blocks", "evidence")]
            found.append(case.observe("arch/launch-too-large", case.cause(launch.at), message, sites))
        if (
            case.is_wave64
            and launch.threads
            and launch.threads >= NVIDIA_WIDTH
            and launch.threads % case.target.wave_size
        ):
            message = f"A block of {launch.threads} threads leaves part of its last 64-lane wave idle"
            sites = [*case.at(launch.at, "edit"), *case.source(launch.block[0].trail[:1], "the block size")]
            cause = case.cause(*launch.block[0].trail, launch.at)
            found.append(case.observe("arch/partial-wave-block", f"{cause} {launch.threads}", message, sites))
        for observation in found:
            observation.kernel = launch.kernel.id
            yield observation
