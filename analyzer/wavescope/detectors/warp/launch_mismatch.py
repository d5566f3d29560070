"""A launch that is shaped for 32 lanes while the kernel follows the hardware, or the reverse."""

from collections.abc import Iterator

from wavescope.detectors.emulation.blame import faults, fixed_sites, kernel_marks, launch_marks, width_sites
from wavescope.detectors.emulation.case import Case, Observation, observe
from wavescope.detectors.emulation.emulated_rules import emulated
from wavescope.lanes.marks import NVIDIA_WIDTH, WIDTH

RULE = "warp/launch-mismatch"


@emulated(RULE)
def launch_mismatch(case: Case) -> Iterator[Observation]:
    for fault in faults(case, RULE):
        launch, overrun = fault.launch, fault.overrun
        if not (host := launch.host):
            continue
        marks = launch_marks(case, fault)
        sites = [*case.at(host.at, "edit", "the launch"), *fixed_sites(case, marks)]
        message = fault.consequence
        if overrun:
            sites += [*fixed_sites(case, kernel_marks(case, fault)), *case.at(overrun.at, "use", "past the end")]
            sites += case.source(overrun.value.trail[:1] if overrun.value else (), "the size")
        elif not launch.block_tags & WIDTH and (
            launch.threads % case.target.wave_size or launch.block[0] == NVIDIA_WIDTH
        ):
            sites += case.source(host.block[0].trail, f"{launch.block[0]} threads")
            if fault.difference and fault.difference.kind != "left-out":
                is_in_rows = launch.block[0] == NVIDIA_WIDTH and launch.threads > NVIDIA_WIDTH
                message += (
                    ": two rows of the block share a wave"
                    if is_in_rows
                    else f": a block of {launch.threads} threads ends in the middle of a wave"
                )
        sites += width_sites(case, fault.tags)
        cause = case.cause(*(marks[0].trail[:1] if marks and len(marks[0].trail) > 1 else ()), host.at)
        yield observe(RULE, cause, message, sites, launch.kernel, witness=fault.witness)
