"""Results whose layout or meaning follows the wave size, for code that does not know it."""

from collections.abc import Iterator

from wavescope.detectors.emulation.blame import faults, fixed_sites, width_sites
from wavescope.detectors.emulation.case import Case, Observation, observe, witness
from wavescope.detectors.emulation.emulated_rules import emulated
from wavescope.lanes.marks import THIRTY_TWOS

RULE = "warp/width-in-result"


@emulated(RULE)
def width_in_result(case: Case) -> Iterator[Observation]:
    for fault in faults(case, RULE):
        if (host := fault.launch.host) and fault.difference and (store := fault.difference.at):
            sites = [
                *case.at(store, "edit", "depends on the wave's size"),
                *case.at(host.at, "use", "does not ask for it"),
            ]
            message = "Each thread's result depends on the size of its wave, and the launcher does not know that size"
            yield observe(
                RULE,
                case.cause(store),
                message,
                sites + width_sites(case, fault.tags),
                host.kernel,
                confidence="medium",
                witness=fault.witness,
            )
    for trial, misread in case.evidence.misreads if case.is_wave64 else ():
        stores = [each.at for each in trial.differences if each.at] or misread.launches
        sites = [
            *case.at(stores[0], "edit", "one result for each wave"),
            *fixed_sites(case, case.marks(misread.tags, *THIRTY_TWOS)),
        ]
        sites += [*case.uses(misread.launches), *width_sites(case, misread.tags)]
        before, after = f"{misread.on_nvidia:.6g}", f"{misread.on_target:.6g}"
        seen = witness(trial.launch, None, f"the launcher ends with {after} where NVIDIA has {before}", before, after)
        message = "The kernel's results are laid out for one wave size, and the code that reads them counts on another"
        yield observe(RULE, case.cause(stores[0]), message, sites, trial.launch.kernel, witness=seen)
