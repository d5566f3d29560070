"""A width that is 32 in the host pass and 64 in the device pass."""

from collections.abc import Iterator

from wavescope.detectors.emulation.blame import faults, fixed_sites, host_only_widths, launch_marks, width_sites
from wavescope.detectors.emulation.case import Case, Observation, observe
from wavescope.detectors.emulation.emulated_rules import emulated

RULE = "warp/host-device-width"


@emulated(RULE)
def host_device_width(case: Case) -> Iterator[Observation]:
    for fault in faults(case, RULE):
        if host := fault.launch.host:
            written = host_only_widths(case, fault)
            sites = [*case.at(host.at, "edit", "the launch"), *written, *fixed_sites(case, launch_marks(case, fault))]
            sites += [*case.uses(host.block[0].trail[:2]), *width_sites(case, fault.tags)]
            message = f"The width is 32 in the host pass and 64 in the device pass: {fault.consequence}"
            cause = f"{written[0].file.path}:{written[0].line}"
            yield observe(RULE, cause, message, sites, fault.launch.kernel, witness=fault.witness)
